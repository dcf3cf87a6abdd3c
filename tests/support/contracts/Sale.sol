// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Reverts with errors of its own.
contract Sale {
    error TooMany(address buyer, uint256 wanted, string note);
    error Closed();

    function buy(uint256 count) external view {
        if (count == 0) revert Closed();
        require(count != 13, "Unlucky");
        if (count > 5) revert TooMany(msg.sender, count, "five each");
    }
}

/// Passes on another contract's error, which its own ABI does not declare.
contract SaleAgent {
    function buyFrom(Sale sale, uint256 count) external view {
        sale.buy(count);
    }
}

/// Needs more than 21,000 gas to be paid, as a Safe does.
contract Till {
    event Received(address sender, uint256 value);

    receive() external payable {
        emit Received(msg.sender, msg.value);
    }
}
