package synth

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

const vault = `generatedTop{kevm{
	k: seq(execute, CONTINUATION.K),
	evm{
		output: "", statusCode: STATUSCODE.StatusCode,
		callState{program: "\x60\x80\x60\x40\x52\x34\x80\x15", caller: CALLER, callData: buf(32, AMOUNT), pc: 0, gas: GAS},
	},
	accounts: AccountCellMap{
		account{acctID: 1, balance: ASSETS, storage: Map{0: PAUSED, 1: SUPPLY, 2: FEES, keccak(buf(32, CALLER)): SHARES}},
		account{acctID: 2, balance: TREASURY, storage: Map{}},
	},
}}`

// Demo returns the summary of this function, as Kontrol would prove it:
//
//	function withdraw(uint256 amount) returns (uint256 burned) {
//	    require(!paused); require(amount != 0); require(amount <= assets);
//	    uint256 fee = amount < 1000 ? 0 : amount < 1000000 ? amount * 30 / 10000 : 3000;
//	    burned = supply == 0 ? amount : amount * supply / assets;
//	    require(burned <= shares[msg.sender]);
//	    …
//	}
func Demo() *proof.Proof {
	e := newEVM(sketch.Term(vault), sketch.Predicates("0 <= AMOUNT, AMOUNT < (2^128), 0 <= SUPPLY, SUPPLY < (2^128), 0 <= SHARES"),
		"output: OUTPUT_FINAL.Bytes, statusCode: STATUSCODE_FINAL.StatusCode, pc: PC_FINAL, gas: GAS_FINAL, accounts: ACCOUNTS_FINAL.AccountCellMap")
	used := map[kcfg.NodeID]int{}
	spend := func(from kcfg.NodeID, depth, pc int, more string) string {
		return fmt.Sprintf("pc: %d, gas: GAS - %d, %s", pc, used[from]+3*depth, more)
	}
	test := func(from kcfg.NodeID, depth, pc int, yes, no string) (kcfg.NodeID, kcfg.NodeID) {
		a, b := e.branch(e.step(from, depth, cells(spend(from, depth, pc, ""))...), yes, no)
		used[a], used[b] = used[from]+3*depth, used[from]+3*depth
		return a, b
	}
	require := func(from kcfg.NodeID, depth, pc int, holds, fails, message string) kcfg.NodeID {
		passed, failed := test(from, depth, pc, holds, fails)
		e.halt(failed, 21, "EVMC_REVERT", cells(spend(failed, 21, pc+38, fmt.Sprintf("output: %q", message)))...)
		return passed
	}
	burn := func(from kcfg.NodeID, fee, burned string) {
		paid := require(from, 18, 612, burned+" <= SHARES", "SHARES < "+burned, "too few shares")
		e.halt(paid, 57, "EVMC_SUCCESS", cells(spend(paid, 57, 790, fmt.Sprintf(`output: buf(32, %[1]s), balance: ASSETS - AMOUNT,
			storage: Map{0: PAUSED, 1: SUPPLY - %[1]s, 2: FEES + %[2]s, keccak(buf(32, CALLER)): SHARES - %[1]s}`, burned, fee)))...)
	}
	convert := func(from kcfg.NodeID, fee string) {
		first, later := test(from, 12, 518, "SUPPLY == 0", "SUPPLY != 0")
		burn(first, fee, "AMOUNT")
		burn(later, fee, "(AMOUNT * SUPPLY / ASSETS)")
	}

	at := require(e.init, 34, 141, "PAUSED == 0", "PAUSED != 0", "paused")
	at = require(at, 9, 203, "AMOUNT != 0", "AMOUNT == 0", "zero amount")
	at = require(at, 14, 267, "AMOUNT <= ASSETS", "ASSETS < AMOUNT", "too few assets")
	small, larger := test(at, 8, 330, "AMOUNT < 1000", "1000 <= AMOUNT")
	convert(small, "0")
	medium, large := test(larger, 8, 352, "AMOUNT < 1000000", "1000000 <= AMOUNT")
	fits, overflows := test(medium, 16, 421, "AMOUNT * 30 < (2^256)", "(2^256) <= AMOUNT * 30")
	e.Mark(overflows, kcfg.Attrs{Vacuous: true})
	convert(fits, "AMOUNT * 30 / 10000")
	convert(large, "3000")
	return e.proof("demo")
}
