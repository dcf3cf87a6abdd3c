// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands where an OP-stack chain keeps its oracle, which anvil does not have.
contract GasPriceOracle {
    function getL1Fee(bytes calldata) external pure returns (uint256) {
        return 0.002 ether;
    }
}

/// The oracle of a chain that has adopted Jovian and charges an operator fee.
contract OperatorFeeOracle is GasPriceOracle {
    function getOperatorFee(uint256 gas) external pure returns (uint256) {
        return gas * 1 gwei * 100 + 0.001 ether;
    }
}
