// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// Changes an allowance only to or from zero, as USDT does. Its symbol is its deployer's choice.
contract ResetFirstToken is ERC20 {
    constructor(string memory symbol, address holder) ERC20("Reset first", symbol) {
        _mint(holder, 1000 ether);
    }

    function approve(address spender, uint256 amount) public override returns (bool) {
        require(amount == 0 || allowance(msg.sender, spender) == 0);
        return super.approve(spender, amount);
    }
}
