package explain

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// content returns what the first cell with a label holds, or nil.
func content(state term.CTerm, label string) *term.Term {
	if cells := state.Cells(label); len(cells) > 0 && len(cells[0].Args()) == 1 {
		return cells[0].Args()[0]
	}
	return nil
}

func (e *explainer) describeState(leaf *Leaf, state term.CTerm, values *smt.Evaluator) {
	if k := content(state, "<k>"); k != nil {
		leaf.At = e.printer.Line(firstItem(k))
	}
	if pc := content(state, "<pc>"); pc != nil {
		leaf.PC = e.printer.Line(pc)
	}
	// Until the program sets it, a cell holds the variable that the proof began with.
	isSet := func(label string) (written, value *term.Term) {
		if written = content(state, label); written == nil {
			return nil, nil
		}
		if written.Kind() == term.KVariable && !e.to(leaf.Node).abstractions.Has(written.Name()) {
			return nil, nil
		}
		if value, _ = values.Value(written); value == term.Bottom {
			value = nil
		}
		return written, value
	}
	if status, value := isSet("<statusCode>"); value != nil {
		leaf.Status = e.printer.Line(value)
	} else if status != nil {
		leaf.Status = e.printer.Line(status)
	}
	output, value := isSet("<output>")
	if output == nil {
		return
	}
	data, isBytes := []byte(nil), false
	if value != nil {
		data, isBytes = smt.BytesOf(value)
	}
	if isBytes && len(data) > 0 {
		leaf.Output = &Output{Hex: "0x" + hex.EncodeToString(data), Decoded: decode(data, strings.Contains(leaf.Status, "REVERT"))}
	}
	if !isBytes || len(data) > 0 && !output.IsGround() {
		if leaf.Output == nil {
			leaf.Output = &Output{}
		}
		leaf.Output.Term = e.printer.Line(output)
		if !isBytes && value != nil && !output.IsGround() {
			leaf.Output.Decoded = e.printer.Line(value)
		}
	}
}

// panics holds the meanings of Solidity's panic codes.
var panics = map[int64]string{
	0x00: "a panic that the compiler inserted",
	0x01: "an assert failed",
	0x11: "arithmetic overflow or underflow",
	0x12: "division or modulo by zero",
	0x21: "a value out of an enum's range",
	0x22: "a badly encoded byte array in storage",
	0x31: "pop() on an empty array",
	0x32: "an index out of bounds",
	0x41: "too much memory was allocated",
	0x51: "a call of an uninitialized function variable",
}

const wordSize = 32

// decode reads the data of a revert or a return by Solidity's ABI, or returns "".
func decode(data []byte, reverted bool) string {
	if len(data)%wordSize == 0 {
		return strings.Join(words(data), ", ")
	}
	if len(data) < 4 {
		return ""
	}
	selector, body := hex.EncodeToString(data[:4]), data[4:]
	if code := new(big.Int).SetBytes(body); selector == "4e487b71" && len(body) == wordSize {
		if code.IsInt64() && panics[code.Int64()] != "" {
			return fmt.Sprintf("Panic(0x%02x): %s", code, panics[code.Int64()])
		}
		return fmt.Sprintf("Panic(0x%02x)", code)
	}
	if text, ok := decodeString(body); selector == "08c379a0" && ok {
		return fmt.Sprintf("Error(%q)", text)
	}
	if reverted && len(body)%wordSize == 0 {
		return fmt.Sprintf("custom error 0x%s(%s)", selector, strings.Join(words(body), ", "))
	}
	return ""
}

func words(data []byte) (numbers []string) {
	for ; len(data) > 0; data = data[wordSize:] {
		numbers = append(numbers, shortened(new(big.Int).SetBytes(data[:wordSize]).String()))
	}
	return numbers
}

// decodeString reads an offset, at which there are a length and that many bytes.
func decodeString(body []byte) (string, bool) {
	sizeAt := func(data []byte, most int) (int, bool) {
		if len(data) < wordSize {
			return 0, false
		}
		n := new(big.Int).SetBytes(data[:wordSize])
		return int(n.Int64()), n.Cmp(big.NewInt(int64(most))) <= 0
	}
	offset, ok := sizeAt(body, len(body))
	if !ok {
		return "", false
	}
	length, ok := sizeAt(body[offset:], len(body)-offset-wordSize)
	if !ok {
		return "", false
	}
	return string(body[offset+wordSize:][:length]), true
}
