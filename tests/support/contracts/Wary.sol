// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

/// Once armed, it fails if it is called twice in one transaction, which calls that are simulated one by one never show.
contract Wary {
    bool isArmed;

    function arm() external {
        isArmed = true;
    }

    function visit() external {
        bool wasVisited;
        assembly {
            wasVisited := tload(0)
            tstore(0, 1)
        }
        require(!(isArmed && wasVisited), "twice");
    }
}
