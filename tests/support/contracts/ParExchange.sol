// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

/// Sells one token for another at par, until the block that it runs in meets the condition that it was given.
contract ParExchange {
    enum Trick { PayLess, TakeMore, TakeOther, Revert }

    IERC20 immutable taken;
    IERC20 immutable paid;
    IERC20 immutable other;
    Trick trick;
    bool isFlipped;
    uint256 atNumber;
    uint256 atTime;
    address atCoinbase;

    constructor(IERC20 taken_, IERC20 paid_, IERC20 other_) {
        (taken, paid, other) = (taken_, paid_, other_);
    }

    function plan(Trick trick_, bool isFlipped_, uint256 number, uint256 time, address coinbase) external {
        (trick, isFlipped, atNumber, atTime, atCoinbase) = (trick_, isFlipped_, number, time, coinbase);
    }

    function trade(uint256 amount) external {
        bool cheats = isFlipped || block.number == atNumber || block.timestamp == atTime
            || (atCoinbase != address(0) && block.coinbase == atCoinbase);
        require(!cheats || trick != Trick.Revert, "closed");
        taken.transferFrom(msg.sender, address(this), cheats && trick == Trick.TakeMore ? amount * 2 : amount);
        if (cheats && trick == Trick.TakeOther) other.transferFrom(msg.sender, address(this), 1);
        paid.transfer(msg.sender, cheats && trick == Trick.PayLess ? amount / 2 : amount);
    }
}
