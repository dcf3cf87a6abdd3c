// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC1155} from "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";

/// A token of the days before the metadata functions were settled: a bytes32 symbol, and no decimals().
contract EarlyToken {
    bytes32 public constant symbol = "OLD";
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    constructor(address holder, uint256 amount) {
        balanceOf[holder] = amount;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        emit Transfer(msg.sender, to, amount);
        return true;
    }
}

/// Item 7 belongs to `holder`.
contract HeldPictures is ERC721("Pictures", "PIC") {
    constructor(address holder) {
        _mint(holder, 7);
    }
}

contract HeldTickets is ERC1155("") {}
