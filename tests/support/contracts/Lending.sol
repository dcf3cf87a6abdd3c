// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";

/// OpenZeppelin's vault, with nothing added.
contract Vault is ERC4626 {
    constructor(IERC20 asset_) ERC20("Vault USDC", "vUSDC") ERC4626(asset_) {}
}

/// Lends to anyone, and is its own debt token. It answers the two questions that Aave's debt tokens answer.
contract Lender is ERC20("Variable debt USDC", "debtUSDC") {
    address public immutable UNDERLYING_ASSET_ADDRESS;
    mapping(address => mapping(address => uint256)) public borrowAllowance;

    constructor(address asset) {
        UNDERLYING_ASSET_ADDRESS = asset;
    }

    function decimals() public pure override returns (uint8) {
        return 6;
    }

    function borrow(uint256 amount, address onBehalfOf) external {
        _mint(onBehalfOf, amount);
        IERC20(UNDERLYING_ASSET_ADDRESS).transfer(msg.sender, amount);
    }
}
