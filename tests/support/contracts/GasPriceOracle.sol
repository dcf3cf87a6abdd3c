// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands where an OP-stack chain keeps its oracle, which anvil does not have.
contract GasPriceOracle {
    function getL1Fee(bytes calldata) external pure returns (uint256) {
        return 0.002 ether;
    }
}
