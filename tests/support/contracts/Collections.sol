// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC1155} from "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";

/// An ERC-721 whose ids 0 to 3 are the holder's.
contract Artworks is ERC721("Artworks", "ART") {
    constructor(address holder) {
        for (uint256 id = 0; id < 4; id++) _mint(holder, id);
    }
}

/// An ERC-1155 of which the holder has ten each of ids 1 and 2.
contract Tickets is ERC1155("") {
    constructor(address holder) {
        _mint(holder, 1, 10, "");
        _mint(holder, 2, 10, "");
    }
}
