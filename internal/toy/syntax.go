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

func not(test *expr) *expr { return &expr{op: "not", left: test} }

type statementKind string

// Each kind is also the name of its rule.
const (
	assign statementKind = "assign" // target = value
	store  statementKind = "store"  // memory[key] = value
	load   statementKind = "load"   // target = memory[key], or 0
	havoc  statementKind = "havoc"  // target = any of the havocValues
	assume statementKind = "assume" // the run vanishes unless value holds
	fail   statementKind = "fail"   // the run ends here
	branch statementKind = "branch" // any arm whose guard holds
	loop   statementKind = "loop"   // a branch whose first arm comes back
	either statementKind = "either" // any arm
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
