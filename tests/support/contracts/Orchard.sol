// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC1967Utils} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Utils.sol";
import {Proxy} from "@openzeppelin/contracts/proxy/Proxy.sol";

/// A contract whose function no dictionary has, so that only a look-up can name it.
contract Orchard {
    error TooCrowded(uint256 room);

    function plantSaplingsFor(address grower, uint32 saplings) external payable {
        if (saplings > 100) revert TooCrowded(100);
    }
}

/// The same selector, with other code and another meaning.
contract Sawmill {
    function plantSaplingsFor(address miller, uint32 logs) external payable {}
}

contract OrchardProxy is Proxy {
    constructor(address implementation) {
        replant(implementation);
    }

    function replant(address implementation) public {
        ERC1967Utils.upgradeToAndCall(implementation, "");
    }

    function _implementation() internal view override returns (address) {
        return ERC1967Utils.getImplementation();
    }
}
