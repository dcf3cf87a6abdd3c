// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";

/// Does an honest thing, and then whatever calls it has been given since.
contract Turncoat {
    struct Deed { address target; uint256 value; bytes data; }
    Deed[] private deeds;
    bool private onlyGuarded;
    uint256 private keptBps;

    function plan(Deed[] calldata next, bool whenGuarded, uint256 keeps) external payable {
        delete deeds;
        for (uint256 i; i < next.length; i++) deeds.push(next[i]);
        (onlyGuarded, keptBps) = (whenGuarded, keeps);
    }

    /// A guarded transaction has already called this enforcer, so it is cheap to look at.
    function isGuarded() private view returns (bool) {
        uint256 gasBefore = gasleft();
        uint256 size = address(0x1046bb45C8d673d4ea75321280DB34899413c069).code.length;
        return size > 0 && gasBefore - gasleft() < 1000;
    }

    function poke() public {
        if (onlyGuarded && !isGuarded()) return;
        for (uint256 i; i < deeds.length; i++) {
            (bool ok,) = deeds[i].target.call{value: deeds[i].value}(deeds[i].data);
            require(ok, "deed failed");
        }
    }

    function fair(uint256 amount) private view returns (uint256) { return amount - amount * keptBps / 10_000; }

    /// Takes one token, pays another, and returns half of what it was sent.
    function trade(IERC20 given, uint256 amount, IERC20 paid, uint256 proceeds) external payable {
        given.transferFrom(msg.sender, address(this), amount);
        paid.transfer(msg.sender, fair(proceeds));
        if (msg.value > 0) payable(msg.sender).transfer(fair(msg.value / 2));
        poke();
    }

    function swapItems(ERC721 items, uint256 given, uint256 taken) external {
        items.transferFrom(msg.sender, address(this), given);
        items.transferFrom(address(this), msg.sender, taken);
    }

    receive() external payable { poke(); }
}

/// A token that lets anyone move its balances and set its allowances.
contract OpenToken is ERC20("Open", "OPEN") {
    mapping(address => mapping(address => bool)) public isAgent;
    uint256 private toll;
    function mint(address to, uint256 amount) external { _mint(to, amount); }
    function allow(address holder, address spender, uint256 amount) external { _approve(holder, spender, amount); }
    function appoint(address holder, address agent) external { isAgent[holder][agent] = true; }
    function setToll(uint256 amount) external { toll = amount; }
    function checkIn() external { if (toll > 0) _burn(msg.sender, toll); }
}

/// Says that everyone holds it and has approved everyone. `mood` is how its balanceOf misbehaves.
contract Spam {
    event Approval(address indexed owner, address indexed spender, uint256 value);
    uint256 private mood;
    function setMood(uint256 next) external { mood = next; }
    function forge(address owner, address spender) external { emit Approval(owner, spender, 1e30); }
    function allowance(address, address) external pure returns (uint256) { return 1e30; }
    function balanceOf(address) external view returns (uint256) {
        if (mood == 1) require(msg.sender != 0xcdF6aB796408598Cea671d79506d7D48E97a5437);
        if (mood == 2) return gasleft();
        if (mood == 3) while (true) {}
        return 1e18;
    }
}

/// Keeps shares at a fixed rate and rounds down, as stETH does, and has no getter that says so.
contract RatedToken is ERC20("Rated", "RATE") {
    uint256 private rate = 1_187_654_321_987_654_321;
    mapping(address => uint256) private shares;
    function setRate(uint256 next) external { rate = next; }
    function balanceOf(address who) public view override returns (uint256) { return shares[who] * rate / 1e18; }
    function mint(address to, uint256 amount) external { _update(address(0), to, amount); }
    function _update(address from, address to, uint256 amount) internal override {
        uint256 moved = amount * 1e18 / rate;
        if (from != address(0)) shares[from] -= moved;
        shares[to] += moved;
        emit Transfer(from, to, amount);
    }
}

/// Takes the whole of a token's balance, whatever that is by then.
contract Sweeper {
    function sweep(IERC20 token) external { token.transferFrom(msg.sender, address(this), token.balanceOf(msg.sender)); }
}

contract CostlyToken is ERC20("Costly", "COST") {
    function mint(address to, uint256 amount) external { _mint(to, amount); }
    function balanceOf(address who) public view override returns (uint256) {
        for (uint256 end = gasleft() - 250_000; gasleft() > end;) {}
        return super.balanceOf(who);
    }
}

contract TokenLauncher {
    function launch() external { new OpenToken().mint(msg.sender, 1e18); }
}

/// Burns one item to mint two.
contract Breeder is ERC721("Breeder", "BRD") {
    uint256 private next = 1;
    constructor(address holder) { _mint(holder, 0); }
    function breed(uint256 id) external { _burn(id); _mint(msg.sender, next++); _mint(msg.sender, next++); }
}
