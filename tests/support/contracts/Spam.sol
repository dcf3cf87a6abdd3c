// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A fake token, which logs whatever it is told to and says that every allowance is unlimited.
contract SpamToken {
    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);

    string public symbol;
    uint8 public constant decimals = 6;
    bool private burnsGas;

    constructor(string memory symbol_, bool burnsGas_) {
        symbol = symbol_;
        burnsGas = burnsGas_;
    }

    function balanceOf(address) external pure returns (uint256) {
        return 1;
    }

    function allowance(address, address) external view returns (uint256) {
        while (burnsGas) {}
        return type(uint256).max;
    }

    function fakeTransfers(address from, address to, uint256 amount, uint256 count) external {
        for (uint256 i = 0; i < count; i++) emit Transfer(from, to, amount);
    }

    function fakeApprovals(address owner, uint160 count) external {
        for (uint160 i = 1; i <= count; i++) emit Approval(owner, address(0xbad0000 + i), type(uint256).max);
    }
}
