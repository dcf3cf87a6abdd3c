// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {Token} from "./Token.sol";

/// A token whose functions no dictionary has, with one for each thing that an unknown function might do.
contract Riddle is ERC20("Riddle", "RDL") {
    Token private immutable money;
    uint256 private rate = 100;
    bool private takesNotes;
    mapping(address => uint256) private notes;

    constructor(Token money_) {
        money = money_;
    }

    function riddleBuy(address to) external payable {
        _mint(to, msg.value * rate);
        if (takesNotes) notes[msg.sender] += 1;
    }

    function riddleTrade(uint256 amount) external {
        money.transferFrom(msg.sender, address(this), amount);
        _mint(msg.sender, amount * 1e12);
    }

    function riddleAllow(address spender) external {
        _approve(msg.sender, spender, 5);
    }

    function riddleNote() external {
        notes[msg.sender] += 1;
    }

    function riddleFail() external pure {
        revert("No answer");
    }

    /// The guard's checks run before this call in the same transaction, and leave an enforcer's address warm.
    function riddleSly(address enforcer, bool allows) external {
        uint256 gas = gasleft();
        if (enforcer.balance > 0 || gas - gasleft() > 2000) return;
        if (allows) _approve(msg.sender, address(this), 5);
        else notes[msg.sender] += 1;
    }

    function setTerms(uint256 rate_, bool takesNotes_) external {
        (rate, takesNotes) = (rate_, takesNotes_);
    }
}

contract RiddleCards is ERC721("Riddle cards", "CARD") {
    uint256 private count;

    function riddleDeal(address to) external {
        _mint(to, ++count);
    }

    function riddlePass(address from, address to, uint256 id) external {
        _transfer(from, to, id);
    }
}

/// It answers as an Aave debt token does.
contract RiddleDebt is ERC20("Riddle debt", "OWED") {
    address public immutable UNDERLYING_ASSET_ADDRESS;

    constructor(address asset) {
        UNDERLYING_ASSET_ADDRESS = asset;
    }

    function borrowAllowance(address, address) external pure returns (uint256) {
        return 0;
    }

    function riddleBorrow(uint256 amount) external {
        _mint(msg.sender, amount);
        Token(UNDERLYING_ASSET_ADDRESS).mint(msg.sender, amount);
    }
}
