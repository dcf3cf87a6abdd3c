// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// A token whose transfers can be made to deliver half, at any moment.
contract TaxableToken is ERC20("Taxable", "TAX") {
    bool private taxed;

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }

    function setTaxed(bool on) external {
        taxed = on;
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        if (taxed) _burn(msg.sender, amount / 2);
        return super.transfer(to, taxed ? amount - amount / 2 : amount);
    }
}
