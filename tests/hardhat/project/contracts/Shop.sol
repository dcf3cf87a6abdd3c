// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

library Prices {
    function total(uint256 price, uint256 count) external pure returns (uint256) {
        return price * count;
    }
}

contract Stock {
    address public immutable owner = msg.sender;
    address public seller;

    function setSeller(address shop) external {
        require(msg.sender == owner, "Only the owner");
        seller = shop;
    }
}

contract Shop {
    Stock public immutable stock;
    uint256 public immutable price;

    constructor(Stock stock_, uint256 price_) {
        stock = stock_;
        price = price_;
    }

    function quote(uint256 count) external view returns (uint256) {
        return Prices.total(price, count);
    }
}
