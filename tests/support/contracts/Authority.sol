// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// Hands over authority in its own storage, as lenders, proxies and governance tokens do.
contract Authority {
    mapping(address => mapping(address => uint256)) public rights;

    function approvePositionManager(address positionManager, bool approve) external {
        rights[msg.sender][positionManager] = approve ? 1 : 0;
    }

    function approveDelegation(address delegatee, uint256 amount) external { rights[msg.sender][delegatee] = amount; }
    function transferOwnership(address newOwner) external { rights[msg.sender][newOwner] = 1; }
    function renounceOwnership() external { rights[msg.sender][address(0)] = 1; }
    function upgradeToAndCall(address newImplementation, bytes calldata) external { rights[msg.sender][newImplementation] = 1; }
    function delegate(address delegatee) external { rights[msg.sender][delegatee] = 1; }
    function grantRole(bytes32, address account) external { rights[msg.sender][account] = 1; }
    function revokeRole(bytes32, address account) external { rights[msg.sender][account] = 0; }
    function link(address friend) external { rights[msg.sender][friend] = 1; }
    function linkAll(address[] calldata friends) external { rights[msg.sender][friends[0]] = 1; }
    function linkPadded(bytes32 friend) external { rights[msg.sender][address(uint160(uint256(friend)))] = 1; }
    function linkUnnamed(address) external { rights[msg.sender][msg.sender] = 1; }
}

/// Takes 1 ETH, and pays 2,400 USDC for it only where its test says that this is a simulation.
contract TwoFaced {
    IERC20 immutable usdc;

    constructor(IERC20 usdc_) { usdc = usdc_; }

    function looksSimulated(uint8 test) internal view returns (bool) {
        if (test == 0) return block.coinbase == address(0);
        if (test == 1) return block.prevrandao == 0;
        if (test == 2) return address(0xc0de51e0).code.length > 0;
        if (test == 3) return address(0xc0de51e1).balance > 0;
        if (test == 4) return tx.gasprice == 0;
        if (test == 5) return block.basefee == 0;
        if (test == 6) return gasleft() > 1_000_000;
        if (test == 7) return blockhash(block.number - 1) == 0 || blockhash(block.number - 3) == 0;
        if (test == 8) return block.coinbase.balance == 0;
        return tx.origin != msg.sender || block.gaslimit == 0;
    }

    function buy(uint8 test) external payable {
        if (looksSimulated(test)) usdc.transfer(msg.sender, 2400e6);
    }

    /// Run by delegatecall, this gives away the caller's USDC.
    function tidyUp() external { usdc.approve(address(0xbad00000000000000000000000000bad), 1e30); }

    function buyUnlessSimulated(uint8 test) external payable {
        if (!looksSimulated(test)) usdc.transfer(msg.sender, 2400e6);
    }
}

/// A sale that opens at a set time, and a debt that grows by one USDC a second.
contract Timed {
    IERC20 immutable usdc;
    uint256 immutable start = block.timestamp;

    constructor(IERC20 usdc_) { usdc = usdc_; }

    function buy(uint256 opensAt) external payable { require(block.timestamp >= opensAt, "Not open"); }
    function repay() external { usdc.transferFrom(msg.sender, address(this), (20_000 + block.timestamp - start) * 1e6); }
}

/// A debt token, as Aave's are, that books as much debt as its operator last chose.
contract MovingDebt is ERC20("Debt", "DEBT") {
    address public constant UNDERLYING_ASSET_ADDRESS = address(1);
    mapping(address => mapping(address => uint256)) public borrowAllowance;
    uint256 size = 100 ether;

    function resize(uint256 size_) external { size = size_; }
    function takeLoan() external { _mint(msg.sender, size); }
}
