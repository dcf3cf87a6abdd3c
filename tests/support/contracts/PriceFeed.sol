// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for a Chainlink feed. Its state is four plain slots, which a test writes directly.
contract PriceFeed {
    int256 private answer;
    uint256 private startedAt;
    uint256 private updatedAt;
    uint256 public decimals;

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return (1, answer, startedAt, updatedAt, 1);
    }
}
