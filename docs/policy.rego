# An example policy for Countersign's policy service. Amounts arrive as decimal strings, in base units.
package countersign

blocked := {"0x9965507d1a55bcc2695c58ba16fb37d819b0a4dc"}

denials contains sprintf("%s is on the block list", [party.address]) if {
	some party in input.parties
	lower(party.address) in blocked
}

denials contains "more than 5 of the native asset at once needs a second look" if {
	some outlay in input.spending
	outlay.asset == "native"
	to_number(outlay.amount) > 5e18
}

decision := {"allow": count(denials) == 0, "reason": concat("; ", denials)}
