package objfile

import "debug/elf"

// fixup is what a type of relocation does to a field of debug info.
type fixup struct {
	operation operation
	size      uint8
}

// leb128 is the size of a field that is a LEB128 number.
const leb128 = 0

type operation uint8

const (
	unknown operation = iota
	// leave is for fields whose value does not matter here, such as the offset
	// of a thread-local variable.
	leave
	set
	add
	subtract
)

var (
	set32   = fixup{set, 4}
	set64   = fixup{set, 8}
	ignored = fixup{operation: leave}
)

func elfFixup(arch elf.Machine, kind uint32) fixup {
	if kind == 0 {
		return ignored
	}
	switch arch {
	case elf.EM_X86_64:
		return amd64Fixup(elf.R_X86_64(kind))
	case elf.EM_386:
		return i386Fixups[elf.R_386(kind)]
	case elf.EM_AARCH64:
		return arm64Fixups[elf.R_AARCH64(kind)]
	case elf.EM_ARM:
		return armFixups[elf.R_ARM(kind)]
	case elf.EM_RISCV:
		return riscvFixups[elf.R_RISCV(kind)]
	case elf.EM_PPC:
		return ppcFixups[elf.R_PPC(kind)]
	case elf.EM_PPC64:
		return ppc64Fixups[elf.R_PPC64(kind)]
	case elf.EM_S390:
		return s390Fixups[elf.R_390(kind)]
	case elf.EM_MIPS:
		return mipsFixups[elf.R_MIPS(kind)]
	case elf.EM_LOONGARCH:
		return loongarchFixups[elf.R_LARCH(kind)]
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		return sparcFixups[elf.R_SPARC(kind)]
	case elf.EM_AMDGPU:
		return amdgpuFixups[kind]
	case elf.EM_BPF:
		return bpfFixups[kind]
	}
	return otherFixups[arch][kind]
}

func amd64Fixup(kind elf.R_X86_64) fixup {
	switch kind {
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		return set32
	case elf.R_X86_64_64:
		return set64
	case elf.R_X86_64_DTPOFF32, elf.R_X86_64_DTPOFF64, elf.R_X86_64_PC32, elf.R_X86_64_PC64:
		return ignored
	}
	return fixup{}
}

// Types that package debug/elf lacks.
const (
	_R_AARCH64_TLS_DTPREL64 = 1028
	_R_RISCV_SET_ULEB128    = 60
	_R_RISCV_SUB_ULEB128    = 61
	_R_AMDGPU_ABS64         = 3
	_R_AMDGPU_ABS32         = 6
	_R_BPF_64_ABS64         = 2
	_R_BPF_64_ABS32         = 3
)

var (
	i386Fixups = map[elf.R_386]fixup{
		elf.R_386_32: set32, elf.R_386_TLS_LDO_32: ignored, elf.R_386_GOTOFF: ignored, elf.R_386_PC32: ignored,
	}
	arm64Fixups = map[elf.R_AARCH64]fixup{
		elf.R_AARCH64_ABS32: set32, elf.R_AARCH64_ABS64: set64, _R_AARCH64_TLS_DTPREL64: ignored,
	}
	armFixups = map[elf.R_ARM]fixup{
		elf.R_ARM_ABS32: set32, elf.R_ARM_TLS_LDO32: ignored, elf.R_ARM_SBREL32: ignored, elf.R_ARM_REL32: ignored,
	}
	riscvFixups = map[elf.R_RISCV]fixup{
		elf.R_RISCV_32: set32, elf.R_RISCV_64: set64,
		elf.R_RISCV_SET8: {set, 1}, elf.R_RISCV_SET16: {set, 2}, elf.R_RISCV_SET32: set32,
		elf.R_RISCV_ADD8: {add, 1}, elf.R_RISCV_ADD16: {add, 2}, elf.R_RISCV_ADD32: {add, 4}, elf.R_RISCV_ADD64: {add, 8},
		elf.R_RISCV_SUB8: {subtract, 1}, elf.R_RISCV_SUB16: {subtract, 2},
		elf.R_RISCV_SUB32: {subtract, 4}, elf.R_RISCV_SUB64: {subtract, 8},
		_R_RISCV_SET_ULEB128: {set, leb128}, _R_RISCV_SUB_ULEB128: {subtract, leb128},
		elf.R_RISCV_TLS_DTPREL32: ignored, elf.R_RISCV_TLS_DTPREL64: ignored,
	}
	ppcFixups   = map[elf.R_PPC]fixup{elf.R_PPC_ADDR32: set32, elf.R_PPC_DTPREL32: ignored}
	ppc64Fixups = map[elf.R_PPC64]fixup{elf.R_PPC64_ADDR32: set32, elf.R_PPC64_ADDR64: set64, elf.R_PPC64_DTPREL64: ignored}
	s390Fixups  = map[elf.R_390]fixup{
		elf.R_390_32: set32, elf.R_390_64: set64, elf.R_390_TLS_LDO32: ignored, elf.R_390_TLS_LDO64: ignored,
	}
	mipsFixups = map[elf.R_MIPS]fixup{
		elf.R_MIPS_32: set32, elf.R_MIPS_64: set64, elf.R_MIPS_TLS_DTPREL32: ignored, elf.R_MIPS_TLS_DTPREL64: ignored,
	}
	loongarchFixups = map[elf.R_LARCH]fixup{
		elf.R_LARCH_32: set32, elf.R_LARCH_64: set64,
		elf.R_LARCH_ADD8: {add, 1}, elf.R_LARCH_ADD16: {add, 2}, elf.R_LARCH_ADD32: {add, 4}, elf.R_LARCH_ADD64: {add, 8},
		elf.R_LARCH_SUB8: {subtract, 1}, elf.R_LARCH_SUB16: {subtract, 2},
		elf.R_LARCH_SUB32: {subtract, 4}, elf.R_LARCH_SUB64: {subtract, 8},
		elf.R_LARCH_ADD_ULEB128: {add, leb128}, elf.R_LARCH_SUB_ULEB128: {subtract, leb128},
		elf.R_LARCH_TLS_DTPREL32: ignored, elf.R_LARCH_TLS_DTPREL64: ignored,
	}
	sparcFixups = map[elf.R_SPARC]fixup{
		elf.R_SPARC_32: set32, elf.R_SPARC_UA32: set32, elf.R_SPARC_64: set64, elf.R_SPARC_UA64: set64,
	}
	amdgpuFixups = map[uint32]fixup{_R_AMDGPU_ABS32: set32, _R_AMDGPU_ABS64: set64}
	bpfFixups    = map[uint32]fixup{_R_BPF_64_ABS32: set32, _R_BPF_64_ABS64: set64}
)

// Machines that package debug/elf lacks, or has by another name.
const (
	hexagonMachine = elf.EM_QDSP6
	veMachine      = 251
)

// otherFixups are for machines whose types package debug/elf does not name. A
// difference is already in its field, and has a relocation only for relaxation.
var otherFixups = map[elf.Machine]map[uint32]fixup{
	elf.EM_68K:     {1: set32, 2: {set, 2}, 31: ignored},                                         // 32, 16, TLS_LDO32
	elf.EM_AVR:     {1: set32, 4: {set, 2}, 26: {set, 1}, 30: ignored, 31: ignored, 32: ignored}, // 32, 16, 8, DIFF8 to DIFF32
	hexagonMachine: {6: set32, 7: {set, 2}, 8: {set, 1}, 31: ignored, 47: ignored},               // 32, 16, 8, 32_PCREL, DTPREL_32
	elf.EM_LANAI:   {4: set32},                                                                   // 32
	elf.EM_MSP430:  {1: set32, 3: {set, 2}, 5: {set, 2}, 9: {set, 1}},                            // 32, 16, 16_BYTE, 8
	veMachine:      {1: set32, 2: set64},                                                         // REFLONG, REFQUAD
	elf.EM_XTENSA:  {1: set32, 17: ignored, 18: ignored, 19: ignored},                            // 32, DIFF8 to DIFF32
}
