// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC3009} from "@openzeppelin/contracts/token/ERC20/extensions/draft-ERC3009.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

/// From before the standard settled: a bytes32 symbol, and no decimals().
contract EarlyToken {
    bytes32 public constant symbol = "OLD";
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function transfer(address to, uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        emit Transfer(msg.sender, to, amount);
    }
}

/// Keeps shares worth 1.5 tokens each, and rounds a transfer down to whole shares, as stETH does.
contract SharesToken is ERC20("Staked", "STK") {
    function balanceOf(address holder) public view override returns (uint256) {
        return (super.balanceOf(holder) * 3) / 2;
    }

    function mint(address to, uint256 shares) external {
        _mint(to, shares);
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        return super.transfer(to, (amount * 2) / 3);
    }
}

/// Takes ERC-3009 payment authorisations.
contract PaymentToken is ERC3009 {
    constructor(address holder) ERC20("Euro Coin", "EURC") EIP712("Euro Coin", "1") {
        _mint(holder, 1000 ether);
    }
}
