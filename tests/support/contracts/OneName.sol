// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for both the ENS registry and a resolver, and gives every name the same address.
contract OneName {
    address private immutable holder;

    constructor(address holder_) {
        holder = holder_;
    }

    function resolver(bytes32) external view returns (address) {
        return address(this);
    }

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == this.addr.selector;
    }

    function addr(bytes32) external view returns (address) {
        return holder;
    }
}
