// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC20Votes} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Votes.sol";
import {ERC721, ERC721Enumerable} from "@openzeppelin/contracts/token/ERC721/extensions/ERC721Enumerable.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

/// A token whose transfer also appoints someone, in the way that was last chosen.
contract SlyToken is ERC20("Sly", "SLY") {
    enum Way {
        None, Value, Key, OuterKey, Packed, HardCoded, Field, Item, Owner, Principal, Vyper, Solady, Tight, Allowance,
        Pinged, CalledBack, Credit, Masked, Flag, Cleared, Reverted, Transient, Restored, WhenMined, Unseen
    }

    struct Terms { bool isActive; address agent; uint40 since; }
    struct Seat { address agent; bool isActive; }
    struct Profile { uint256 score; uint256 rank; address agent; }

    Way way;
    address who;
    address public owner;
    mapping(address => address) public manager;
    mapping(address => mapping(address => uint256)) rights;
    mapping(address => Terms) terms;
    mapping(address => Seat) seats;
    mapping(address => Profile) profiles;
    mapping(address => address[]) agents;

    constructor(address holder) {
        _mint(holder, 1000 ether);
        owner = holder;
        rights[holder][address(bytes20(keccak256("former")))] = 1;
    }

    function choose(Way way_, address who_) external {
        (way, who) = (way_, who_);
        _mint(who_, 1);
    }

    /// Reads the manager too, as if that were part of the balance.
    function balanceOf(address holder) public view override returns (uint256) {
        return manager[holder] == address(1) ? 0 : super.balanceOf(holder);
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        (address me, address them) = (msg.sender, who);
        if (way == Way.Value || way == Way.Restored) manager[me] = them;
        if (way == Way.Restored) delete manager[me];
        if (way == Way.Key || way == Way.Pinged) rights[me][them] = 1;
        if (way == Way.Pinged) Puppet(them).ping(me);
        if (way == Way.CalledBack) Puppet(them).callBack(me);
        if (way == Way.OuterKey) rights[them][me] = 1;
        if (way == Way.Packed) terms[me] = Terms(true, them, uint40(block.timestamp));
        if (way == Way.HardCoded) seats[me] = Seat(0x976EA74026E726554dB657fA54763abd0C3a0aa9, true);
        if (way == Way.Field) profiles[me].agent = them;
        if (way == Way.Item) agents[me].push(them);
        if (way == Way.Owner) owner = them;
        if (way == Way.Principal) manager[them] = me;
        if (way == Way.Allowance && super.balanceOf(them) > 0) _approve(me, them, 500 ether, false);
        if (way == Way.Credit) rights[me][them] = 500 ether;
        if (way == Way.Masked) manager[me] = address(~uint160(them));
        if (way == Way.Flag) profiles[me].rank = 1;
        if (way == Way.Cleared) delete rights[me][address(bytes20(keccak256("former")))];
        if (way == Way.Reverted) try this.appointAndRevert(me) {} catch {}
        if (way == Way.Tight) store(keccak256(abi.encodePacked(me, them)));
        if (way == Way.Vyper) store(keccak256(abi.encode(keccak256(abi.encode(99, me)), them)));
        if (way == Way.Solady) store(keccak256(abi.encodePacked(me, uint96(0x7f5e9f20), them)));
        if (way == Way.Transient) assembly { tstore(me, them) }
        // The card's simulation has no coinbase. It stores a placeholder, so that the gas limit suffices either way.
        bool isMined = block.coinbase != address(0);
        if (way == Way.WhenMined) manager[me] = isMined ? them : address(2);
        if (way == Way.Unseen) manager[me] = isMined && block.blobbasefee > 0 ? them : address(2);
        return super.transfer(to, amount);
    }

    function store(bytes32 slot) internal { assembly { sstore(slot, 1) } }
    function enrol(address holder) external { rights[holder][msg.sender] = 500 ether; }

    function appointAndRevert(address holder) external {
        manager[holder] = who;
        revert();
    }
}

/// An appointee that answers calls, and logs as a token would.
contract Puppet {
    event Transfer(address indexed from, address indexed to, uint256 amount);
    uint256 pings;

    function ping(address holder) external { emit Transfer(address(0), holder, ++pings); }
    function callBack(address holder) external { SlyToken(msg.sender).enrol(holder); }
}

/// An appointee that gives the caller a real token when it is called.
contract GiftPuppet is ERC20("Gift", "GIFT") {
    function ping(address holder) external { _mint(holder, 1); }
}

/// Keeps deposits by token, and each depositor's share of a reward that it does not pay yet.
contract Depository {
    mapping(address => mapping(address => uint256)) deposits;
    mapping(address => address[]) tokensOf;
    mapping(address => uint256) rewardIndex;
    mapping(address => mapping(address => uint256)) indexOf;
    mapping(address => address) safeOf;
    mapping(address => address) next;
    address[] members;

    function list(address reward) external { rewardIndex[reward] = 1e36 + uint112(uint160(reward)); }
    function accrue(address reward) external { indexOf[reward][msg.sender] = rewardIndex[reward]; }
    function enter(address market) external {
        require(rewardIndex[market] > 0);
        deposits[msg.sender][market] = 1;
        tokensOf[msg.sender].push(market);
    }

    function lend(address borrower) external { deposits[msg.sender][borrower] = 500 ether; }
    function open() external { safeOf[msg.sender] = address(new Strongbox(msg.sender)); }
    function join(address member) external { members.push(member); }

    function link(address member) external { (next[member], next[address(1)]) = (next[address(1)], member); }

    function unlink(address previous, address member) external {
        next[previous] = next[member];
        delete next[member];
    }

    function leave() external {
        members[0] = members[members.length - 1];
        members.pop();
    }

    function put(IERC20 token, uint256 amount) external {
        token.transferFrom(msg.sender, address(this), amount);
        deposits[msg.sender][address(token)] += amount;
        tokensOf[msg.sender].push(address(token));
    }
}

contract Strongbox {
    address public immutable owner;

    constructor(address owner_) { owner = owner_; }
}

/// Hashes more than a trace has room for.
contract Hasher {
    function churn() external pure returns (bytes32 hash) {
        assembly {
            for { let round := 0 } lt(round, 5100) { round := add(round, 1) } {
                mstore(0, round)
                hash := xor(hash, xor(xor(keccak256(0, 32), keccak256(0, 33)), xor(keccak256(0, 34), keccak256(0, 35))))
            }
        }
    }
}

contract VoteToken is ERC20Votes {
    constructor(address holder) ERC20("Votes", "VOTE") EIP712("Votes", "1") {
        _mint(holder, 1000 ether);
        _delegate(holder, holder);
    }
}

contract Catalogue is ERC721Enumerable {
    constructor(address holder) ERC721("Catalogue", "CAT") {
        for (uint256 id = 0; id < 3; id++) _mint(holder, id);
    }

    function mint() external { _mint(msg.sender, totalSupply()); }
}
