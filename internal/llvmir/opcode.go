package llvmir

// Opcode is the operation of an instruction as LLVM prints it. A machine instruction's opcode
// is its target's name for it, and has no entry in the opcode table.
type Opcode string

// The opcodes that rules refer to by name. The opcode table lists all.
const (
	OpAlloca         Opcode = "alloca"
	OpBitcast        Opcode = "bitcast"
	OpBr             Opcode = "br"
	OpCall           Opcode = "call"
	OpCallBr         Opcode = "callbr"
	OpCatchSwitch    Opcode = "catchswitch"
	OpCmpXchg        Opcode = "cmpxchg"
	OpExtractElement Opcode = "extractelement"
	OpExtractValue   Opcode = "extractvalue"
	OpFCmp           Opcode = "fcmp"
	OpGetElementPtr  Opcode = "getelementptr"
	OpICmp           Opcode = "icmp"
	OpInvoke         Opcode = "invoke"
	OpLoad           Opcode = "load"
	OpPhi            Opcode = "phi"
	OpRet            Opcode = "ret"
	OpShuffleVector  Opcode = "shufflevector"
	OpStore          Opcode = "store"
	OpSwitch         Opcode = "switch"
	OpUnreachable    Opcode = "unreachable"
)

// OpcodeClass groups the opcodes that a pass usually treats alike. Its values appear in reports.
type OpcodeClass string

// The opcode classes. An opcode outside them is a class of its own.
const (
	ArithmeticClass OpcodeClass = "arithmetic"
	ComparisonClass OpcodeClass = "comparison"
	CastClass       OpcodeClass = "cast"
	ElementClass    OpcodeClass = "vector element"
	BranchClass     OpcodeClass = "branch"
	CallClass       OpcodeClass = "call"
)

// OpcodeProperty is a set of properties of an opcode.
type OpcodeProperty uint8

// The opcode properties.
const (
	// Terminator instructions end a block.
	Terminator OpcodeProperty = 1 << iota
	// Pure instructions compute their result from their operands alone.
	Pure
	// Salvageable instructions are those that llvm::salvageDebugInfo can put in a DIExpression.
	Salvageable
	// UsuallyFree instructions seldom add to LLVM's estimate of the cost of inlining.
	UsuallyFree
	// BlockPrefix instructions must precede all others in their block, and any debug record.
	BlockPrefix
)

// resultRule says where the type of an instruction's result comes from.
type resultRule uint8

const (
	noResult resultRule = iota
	firstOperandResult
	secondOperandResult
	explicitResult
	tokenResult
	computedResult
)

type opcodeInfo struct {
	// parse reads what follows the opcode and its flags.
	parse      func(*parser, *Instruction)
	result     resultRule
	class      OpcodeClass
	properties OpcodeProperty
}

// opcodeTable has every instruction of the LangRef's "Instruction Reference".
var opcodeTable = map[Opcode]*opcodeInfo{}

// The parse functions refer to the table through constant expressions, so it cannot be a literal.
func init() {
	add := func(info opcodeInfo, opcodes ...Opcode) {
		for _, opcode := range opcodes {
			opcodeTable[opcode] = &info
		}
	}
	const salvageable = Pure | Salvageable
	add(opcodeInfo{parseBinary, firstOperandResult, ArithmeticClass, salvageable}, "add", "sub", "mul", "sdiv", "srem", "and", "or", "xor", "shl", "lshr", "ashr")
	add(opcodeInfo{parseBinary, firstOperandResult, ArithmeticClass, Pure}, "udiv", "urem", "fadd", "fsub", "fmul", "fdiv", "frem")
	add(opcodeInfo{withOperandCount(1), firstOperandResult, ArithmeticClass, Pure}, "fneg")
	add(opcodeInfo{parseComparison, computedResult, ComparisonClass, salvageable}, OpICmp)
	add(opcodeInfo{parseComparison, computedResult, ComparisonClass, Pure}, OpFCmp)
	add(opcodeInfo{parseCast, explicitResult, CastClass, salvageable | UsuallyFree}, "trunc", "zext", "sext", "ptrtoint", "inttoptr", OpBitcast)
	add(opcodeInfo{parseCast, explicitResult, CastClass, Pure}, "fpext", "fptrunc", "sitofp", "uitofp", "fptosi", "fptoui", "addrspacecast", "ptrtoaddr", "bytecast")
	add(opcodeInfo{withOperandCount(1), firstOperandResult, CastClass, 0}, "freeze")
	add(opcodeInfo{withOperandCount(3), secondOperandResult, "", Pure}, "select")
	add(opcodeInfo{withOperandCount(2), computedResult, ElementClass, Pure}, OpExtractElement)
	add(opcodeInfo{withOperandCount(3), firstOperandResult, ElementClass, Pure}, "insertelement")
	add(opcodeInfo{withOperandCount(3), computedResult, ElementClass, Pure}, OpShuffleVector)
	add(opcodeInfo{withIndices(1), computedResult, ElementClass, Pure | UsuallyFree}, OpExtractValue)
	add(opcodeInfo{withIndices(2), firstOperandResult, ElementClass, Pure | UsuallyFree}, "insertvalue")
	add(opcodeInfo{parseTypeAndOperands(1), computedResult, "", salvageable | UsuallyFree}, OpGetElementPtr)
	add(opcodeInfo{parseTypeAndOperands(0), computedResult, "", 0}, OpAlloca)
	add(opcodeInfo{parseTypeAndOperands(1), explicitResult, "", 0}, OpLoad)
	add(opcodeInfo{withOperandCount(2), noResult, "", 0}, OpStore)
	add(opcodeInfo{withOperandCount(0), noResult, "", 0}, "fence")
	add(opcodeInfo{withOperandCount(3), computedResult, "", 0}, OpCmpXchg)
	add(opcodeInfo{parseAtomicRMW, secondOperandResult, "", 0}, "atomicrmw")
	add(opcodeInfo{parseVAArg, explicitResult, "", 0}, "va_arg")
	add(opcodeInfo{parsePhi, explicitResult, "", BlockPrefix}, OpPhi)
	add(opcodeInfo{parseLandingPad, explicitResult, "", BlockPrefix}, "landingpad")
	add(opcodeInfo{parseFuncletPad, tokenResult, "", BlockPrefix}, "catchpad", "cleanuppad")
	add(opcodeInfo{parseCall, explicitResult, CallClass, 0}, OpCall)
	add(opcodeInfo{parseCall, explicitResult, CallClass, Terminator}, OpInvoke, OpCallBr)
	add(opcodeInfo{parseBranch, noResult, BranchClass, Terminator}, OpBr)
	add(opcodeInfo{parseSwitch, noResult, BranchClass, Terminator}, OpSwitch)
	add(opcodeInfo{parseIndirectBranch, noResult, BranchClass, Terminator}, "indirectbr")
	add(opcodeInfo{parseReturn, noResult, "", Terminator | UsuallyFree}, OpRet)
	add(opcodeInfo{withOperandCount(0), noResult, "", Terminator | UsuallyFree}, OpUnreachable)
	add(opcodeInfo{withOperandCount(1), noResult, "", Terminator}, "resume")
	add(opcodeInfo{parseCatchSwitch, tokenResult, "", Terminator | BlockPrefix}, OpCatchSwitch)
	add(opcodeInfo{parseFuncletReturn, noResult, "", Terminator}, "catchret", "cleanupret")
}

var unknownOpcode = &opcodeInfo{}

func (o Opcode) info() *opcodeInfo {
	if info := opcodeTable[o]; info != nil {
		return info
	}
	return unknownOpcode
}

// Has reports whether the opcode has a property.
func (o Opcode) Has(property OpcodeProperty) bool { return o.info().properties&property != 0 }

// Class returns the opcode's class, or its own name if it is in none.
func (o Opcode) Class() OpcodeClass {
	if class := o.info().class; class != "" {
		return class
	}
	return OpcodeClass(o)
}
