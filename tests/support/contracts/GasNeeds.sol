// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

/// Each function needs a far higher gas limit than the gas that it uses.
contract GasNeeds {
    mapping(uint256 => uint256) private slots;

    event Done();

    /// As a bridge does, so that its message cannot be starved.
    function insistOn(uint256 gas) public {
        require(gasleft() >= gas);
        emit Done();
    }

    function tryToInsistOn(uint256 gas) external {
        try this.insistOn(gas) {} catch {}
    }

    /// Under Amsterdam, the gas for each new slot is given back when the slot is cleared.
    function fillAndClear(uint256 count) external {
        for (uint256 i = 0; i < count; i++) slots[i] = 1;
        for (uint256 i = 0; i < count; i++) slots[i] = 0;
    }

    function store(uint256 value) external {
        slots[0] = value;
    }

    /// The gas that filling a slot in one frame, and clearing it in another, takes from the gas left.
    function fillAndClearInTwoFrames() external returns (uint256) {
        uint256 before = gasleft();
        this.store(1);
        this.store(0);
        return before - gasleft();
    }
}
