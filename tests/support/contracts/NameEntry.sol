// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for ENS's Universal Resolver (ENSIP-23), and for the registry that its PublicResolver asks who owns a name.
contract NameEntry {
    address private keeper;
    mapping(bytes => address) private resolvers;

    error ResolverNotFound(bytes name);
    error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData);

    function owner(bytes32) external view returns (address) {
        return keeper;
    }

    /// This contract as the resolver marks a name that is kept off the chain.
    function setResolver(bytes calldata name, address resolver) external {
        keeper = msg.sender;
        resolvers[name] = resolver;
    }

    function resolve(bytes calldata name, bytes calldata data) external view returns (bytes memory, address) {
        address resolver = resolvers[name];
        if (resolver == address(0)) revert ResolverNotFound(name);
        if (resolver == address(this)) revert OffchainLookup(resolver, new string[](0), data, bytes4(0), "");
        (bool ok, bytes memory result) = resolver.staticcall(data);
        require(ok);
        return (result, resolver);
    }
}
