// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A contract that no built-in decoder or registry knows.
contract Staking {
    mapping(address => uint256) public staked;

    function stakeFor(address onBehalfOf, uint32 lockDays, bytes calldata) external payable {
        require(lockDays > 0, "no lock");
        staked[onBehalfOf] += msg.value;
    }
}
