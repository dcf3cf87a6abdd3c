// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";

/// An ERC-721 of any name, which anyone can mint for anyone. Its metadata is at `base`.
contract Edition is ERC721 {
    string private base;
    uint256 private next = 1;

    constructor(string memory name, string memory base_) ERC721(name, "ED") {
        base = base_;
    }

    function mint() external {
        _mint(msg.sender, next++);
    }

    function airdrop(address to, uint256 count) external {
        for (uint256 i = 0; i < count; i++) _mint(to, next++);
    }

    function give(address to, uint256 id) external {
        _mint(to, id);
    }

    function _baseURI() internal view override returns (string memory) {
        return base;
    }
}

/// Logs that `to` got NFTs that do not exist, and burns all the gas of whoever asks about them.
contract GasBurningDrop {
    event Transfer(address indexed from, address indexed to, uint256 indexed id);

    constructor(address to, uint256 count) {
        for (uint256 id = 0; id < count; id++) emit Transfer(address(0), to, id);
    }

    fallback() external {
        assembly {
            invalid()
        }
    }
}
