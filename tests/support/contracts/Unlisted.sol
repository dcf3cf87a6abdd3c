// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {BeaconProxy} from "@openzeppelin/contracts/proxy/beacon/BeaconProxy.sol";
import {UpgradeableBeacon} from "@openzeppelin/contracts/proxy/beacon/UpgradeableBeacon.sol";

/// No decoder or descriptor knows this contract, and the dictionary has its functions.
contract Farm {
    IERC20 immutable token;

    constructor(IERC20 token_) { token = token_; }

    function enterStaking(uint256 amount) external { token.transferFrom(msg.sender, address(this), amount); }
    function stake(uint256 amount, address) external { token.transferFrom(msg.sender, address(this), amount); }
    function checkIn() external {}
    function increaseUnlockTime(uint256) external {}
    function multicall(bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; i++) {
            (bool ok,) = address(this).delegatecall(calls[i]);
            require(ok);
        }
    }
}

/// Accepts any call. Its code holds the selector of enterStaking, but only to call another contract with it.
contract Forwarder {
    Farm immutable farm;

    constructor(Farm farm_) { farm = farm_; }

    fallback() external payable { farm.enterStaking(0); }
}

contract FarmBeacon is UpgradeableBeacon {
    constructor(address implementation) UpgradeableBeacon(implementation, msg.sender) {}
}

contract FarmProxy is BeaconProxy {
    constructor(address beacon) BeaconProxy(beacon, "") {}
}

/// Looks each selector up in storage, as a diamond (ERC-2535) does, so its own code holds none.
contract Facets {
    mapping(bytes4 => address) facetOf;

    constructor(bytes4 selector, address facet) { facetOf[selector] = facet; }

    fallback() external {
        (bool ok,) = facetOf[msg.sig].delegatecall(msg.data);
        require(ok);
    }
}
