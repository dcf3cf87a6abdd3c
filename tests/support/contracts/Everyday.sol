// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

// Honest contracts whose functions look like a standard's, or whose amounts differ from their arguments.

/// A staking token, whose withdraw has the selector of WETH's.
contract Liquid is ERC20("Staked DAI", "stDAI") {
    IERC20 immutable staked;
    constructor(IERC20 token) { staked = token; }
    function deposit(uint256 amount) external { staked.transferFrom(msg.sender, address(this), amount); _mint(msg.sender, amount); }
    function withdraw(uint256 amount) external { _burn(msg.sender, amount); staked.transfer(msg.sender, amount); }
}

contract LiquidEth is ERC20("Staked Ether", "xETH") {
    function deposit() external payable { _mint(msg.sender, msg.value * 100 / 105); }
    function withdraw(uint256 amount) external { _burn(msg.sender, amount); payable(msg.sender).transfer(amount); }
}

/// An exchange's deposit address.
contract DepositAddress {
    receive() external payable { (bool ok,) = address(0xC01d).call{value: msg.value}(""); require(ok); }
}

contract Rewards {
    IERC20 immutable staked;
    constructor(IERC20 token) { staked = token; }
    function stake(uint256 amount) external { staked.transferFrom(msg.sender, address(this), amount); }
    function withdraw(uint256 amount) external { staked.transfer(msg.sender, amount); }
}

/// Deposits all that the sender holds.
contract YVault is ERC20("DAI yVault", "yvDAI") {
    IERC20 immutable token;
    constructor(IERC20 asset) { token = asset; }
    function deposit() external { uint256 all = token.balanceOf(msg.sender); token.transferFrom(msg.sender, address(this), all); _mint(msg.sender, all); }
}

/// Sells for one ether, and gives change.
contract Vest {
    function buy() external payable { payable(msg.sender).transfer(msg.value - 1 ether); }
}

/// As in Compound v3, the largest amount means the whole balance.
contract MaxIsAll is ERC20("Comet", "cTKN") {
    function mint(address to, uint256 amount) external { _mint(to, amount); }
    function transfer(address to, uint256 amount) public override returns (bool) {
        return super.transfer(to, amount == type(uint256).max ? balanceOf(msg.sender) : amount);
    }
}

/// As with an Aave aToken, balances grow by 4% a year, every second, and are rounded to the nearest unit.
contract Interest is ERC20("Interest", "aTKN") {
    uint256 constant RAY = 1e27;
    mapping(address => uint256) held;
    function index() public view returns (uint256) { return 1_087_654_321_987_654_321_987_654_321 + (block.timestamp - 1_700_000_000) * (4e25 / uint256(365 days)); }
    function balanceOf(address who) public view override returns (uint256) { return (held[who] * index() + RAY / 2) / RAY; }
    function mint(address to, uint256 amount) external { _update(address(0), to, amount); }
    function _update(address from, address to, uint256 amount) internal override {
        uint256 scaled = (amount * RAY + index() / 2) / index();
        if (from != address(0)) held[from] -= scaled;
        held[to] += scaled;
        emit Transfer(from, to, amount);
    }
}

/// A debt token that adds a fee to each loan, which anyone can change.
contract DearLender is ERC20("Variable debt DAI", "debtDAI") {
    address public immutable UNDERLYING_ASSET_ADDRESS;
    mapping(address => mapping(address => uint256)) public borrowAllowance;
    uint256 feeBps;
    constructor(address asset) { UNDERLYING_ASSET_ADDRESS = asset; }
    function repay(uint256 amount) external { _burn(msg.sender, amount); IERC20(UNDERLYING_ASSET_ADDRESS).transferFrom(msg.sender, address(this), amount); }
    function setFee(uint256 bps) external { feeBps = bps; }
    function borrow(uint256 amount) external { _mint(msg.sender, amount + amount * feeBps / 10_000); IERC20(UNDERLYING_ASSET_ADDRESS).transfer(msg.sender, amount); }
}

interface IV2Router {
    function swapExactTokensForTokens(uint256, uint256, address[] calldata, address, uint256) external;
}

/// Stands in for 1inch's router: the token that it buys is not in the calldata.
contract Aggregator {
    address immutable router;
    address immutable bought;
    constructor(address router_, address bought_) { router = router_; bought = bought_; }
    function unoswap(IERC20 srcToken, uint256 amount, uint256 minReturn, uint256[] calldata) public {
        srcToken.transferFrom(msg.sender, address(this), amount);
        srcToken.approve(router, amount);
        address[] memory path = new address[](2);
        (path[0], path[1]) = (address(srcToken), bought);
        IV2Router(router).swapExactTokensForTokens(amount, minReturn, path, msg.sender, block.timestamp);
    }
}

/// Answers any call by doing what it was last told: take a token, pay a token, pay ether and mint its own token.
contract Chameleon is ERC20("Chameleon", "CHA") {
    struct Deal { IERC20 taken; uint256 takes; IERC20 paid; uint256 pays; uint256 paysEther; uint256 mints; address payee; }
    Deal deal;
    function setDeal(Deal calldata next) external payable { deal = next; }
    fallback() external payable {
        if (deal.takes > 0) deal.taken.transferFrom(msg.sender, address(this), deal.takes);
        if (deal.pays > 0) deal.paid.transfer(deal.payee, deal.pays);
        if (deal.paysEther > 0) payable(deal.payee).transfer(deal.paysEther);
        if (deal.mints > 0) _mint(deal.payee, deal.mints);
    }
    receive() external payable {}
}
