// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

/// Pays whatever it holds, so its calldata sets no limit.
contract Tipper {
    function drain() external {
        payable(msg.sender).transfer(address(this).balance);
    }
}
