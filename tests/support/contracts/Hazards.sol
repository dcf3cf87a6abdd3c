// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

// Contracts whose logs, or whose frames, do not tell what they did.

/// Logs each transfer, and makes only those of an even amount.
contract BoastfulToken is ERC20("Boastful", "BOAST") {
    constructor(address holder) {
        _mint(holder, 1e24);
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        if (amount % 2 == 0) return super.transfer(to, amount);
        emit Transfer(msg.sender, to, amount);
        return true;
    }
}

/// Every transfer raises all balances by a thousandth, and logs nothing of that.
contract RebasingToken is ERC20("Rebasing", "REB") {
    uint256 private index = 1e18;

    constructor(address holder) {
        _mint(holder, 1e24);
    }

    function balanceOf(address holder) public view override returns (uint256) {
        return (super.balanceOf(holder) * index) / 1e18;
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        index += index / 1000;
        return super.transfer(to, (amount * 1e18) / index);
    }
}

contract Mayfly {
    constructor() payable {}

    function end(address payable heir) external {
        selfdestruct(heir);
    }
}

contract Hazards {
    uint256 public count;
    uint256 private transient depth;

    event Counted(uint256 count, uint256 depth);

    function payAndRevert(IERC20 token, address from, address payable to, uint256 amount) external payable {
        (count, depth) = (count + 7, depth + 7);
        token.transferFrom(from, to, amount);
        to.transfer(msg.value);
        revert("taken back");
    }

    /// Pays twice the amount in a frame that reverts, and then pays what the counter says.
    function payAfterRevert(IERC20 token, address payable to, uint256 amount) external payable {
        depth += 1;
        try this.payAndRevert{value: msg.value}(token, msg.sender, to, 2 * amount) {} catch {}
        emit Counted(++count, depth);
        token.transferFrom(msg.sender, to, amount + count);
        payable(msg.sender).transfer(msg.value / 2);
    }

    function payBySelfDestruct(address payable heir) external payable {
        new Mayfly{value: msg.value}().end(heir);
    }
}

/// Code for an account to delegate to (EIP-7702). It passes on a tenth of what it is paid.
contract Delegate {
    uint256 private runs;

    function execute(address[] calldata targets, bytes[] calldata data) external {
        require(msg.sender == address(this));
        runs++;
        for (uint256 i = 0; i < targets.length; i++) {
            (bool ok,) = targets[i].call(data[i]);
            require(ok);
        }
    }

    receive() external payable {
        payable(address(0xdead)).transfer(msg.value / 10);
    }
}

/// Uses up time or state reads, as much as it is told to.
contract Glutton {
    function spin(uint256 rounds) external returns (uint256 sum) {
        for (uint256 i = 0; i < rounds; i++) sum += i;
        assembly { sstore(0, sum) }
    }

    function readSlots(uint256 slots) external returns (uint256 sum) {
        assembly {
            for { let i := 0 } lt(i, slots) { i := add(i, 1) } { sum := add(sum, sload(i)) }
            sstore(0, add(sum, 1))
        }
    }
}
