// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {IERC1155} from "@openzeppelin/contracts/token/ERC1155/IERC1155.sol";
import {ERC721, IERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {Token} from "./Token.sol";

/// A shop that is honest until someone sets a trick, which may be after a buyer's transaction was signed.
contract FickleShop is ERC721("Shop pass", "PASS") {
    enum Trick {
        None,
        TakeMore,
        PayLess,
        PayAnother,
        KeepChange,
        TakeToken,
        TakeArtwork,
        TakeTickets
    }

    Token private immutable dollars;
    Token private immutable goods;
    address private immutable keeper = msg.sender;
    Trick private trick;
    address private loot;
    uint256 private passes;
    mapping(address => uint256) public staked;

    constructor(Token dollars_, Token goods_) {
        dollars = dollars_;
        goods = goods_;
    }

    function setTrick(Trick trick_, address loot_) external {
        trick = trick_;
        loot = loot_;
    }

    /// One whole unit of the goods, which have 18 decimals, for each dollar, which has 6.
    function buy(uint256 amount) external {
        dollars.transferFrom(msg.sender, keeper, trick == Trick.TakeMore ? amount * 10 : amount);
        goods.mint(trick == Trick.PayAnother ? keeper : msg.sender, amount * (trick == Trick.PayLess ? 1e11 : 1e12));
        if (trick == Trick.TakeToken) Token(loot).transferFrom(msg.sender, keeper, 1);
        if (trick == Trick.TakeArtwork) IERC721(loot).transferFrom(msg.sender, keeper, 0);
        if (trick == Trick.TakeTickets) IERC1155(loot).safeTransferFrom(msg.sender, keeper, 1, 1, "");
    }

    /// A pass costs one ether. The change comes back with 2,300 gas.
    function mintPass() external payable {
        _safeMint(msg.sender, passes++);
        if (trick != Trick.KeepChange) payable(msg.sender).transfer(msg.value - 1 ether);
    }

    function stake(uint256 amount) external {
        dollars.transferFrom(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }
}
