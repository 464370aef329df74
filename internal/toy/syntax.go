package toy

// The program's variables. Only loops use the counter, and only the interpreter
// the rounds, which count the iterations of unrolled loops.
const (
	userVariables = 3
	counter       = 3
	rounds        = 4
)

var cellNames = [...]string{"x", "y", "z", counter: "counter", rounds: "rounds"}

const (
	// havocValues is how many values, from zero up, a havoc can give.
	havocValues = 2
	// counterLimit is above every value of the counter.
	counterLimit = 3
	// mostRounds bounds the unrolling of loops.
	mostRounds = 2
)

// expr is an operator on its operands, or else a variable or a constant. A test is
// an expr whose value is 0 or 1.
type expr struct {
	op          string
	left, right *expr
	isVariable  bool
	n           int
}

func constant(n int) *expr                            { return &expr{n: n} }
func variable(n int) *expr                            { return &expr{n: n, isVariable: true} }
func binary(left *expr, op string, right *expr) *expr { return &expr{op: op, left: left, right: right} }

func unary(op string, operand *expr) *expr { return &expr{op: op, left: operand} }

// The operators that read the item or the memory, and a partial one.
const (
	isInt  = "isInt"  // whether the item is an Int
	isBool = "isBool" // whether the item is a Bool
	unbox  = "unbox"  // the item, which must be an Int
	has    = "has"    // whether the memory has a key
	fetch  = "fetch"  // what the memory has at a key, which it must have
	half   = "half"   // half of a number, which must be even
)

// isPartial reports whether an assignment's value needs the guard before it.
func (e *expr) isPartial() bool { return operations[e.op].divides || e.op == fetch || e.op == half }

func not(test *expr) *expr { return &expr{op: "not", left: test} }

type statementKind string

// Each kind is also the name of its rule.
const (
	assign  statementKind = "assign"  // target = value
	store   statementKind = "store"   // memory[key] = value
	load    statementKind = "load"    // target = memory[key], or 0
	insert  statementKind = "insert"  // a store to a key that the memory must lack
	divide  statementKind = "divide"  // target = value, and the run vanishes if that divides by 0
	box     statementKind = "box"     // item = value, which may be a test
	anyInt  statementKind = "anyInt"  // item = any of the havocValues
	anyBool statementKind = "anyBool" // item = either Bool
	havoc   statementKind = "havoc"   // target = any of the havocValues
	assume  statementKind = "assume"  // the run vanishes unless value holds
	fail    statementKind = "fail"    // the run ends here
	branch  statementKind = "branch"  // any arm whose guard holds
	loop    statementKind = "loop"    // a branch whose first arm comes back
	either  statementKind = "either"  // any arm
)

type statement struct {
	kind       statementKind
	target     int
	key, value *expr
	arms       []arm
}

// arm is one alternative. Statements are named by their index in the program.
type arm struct {
	guard *expr
	body  []int
	// isStuck is set if no rule applies where the guard holds.
	isStuck bool
}
