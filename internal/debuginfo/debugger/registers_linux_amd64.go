package debugger

// Format is that of the objects that can be run here.
const Format = "elf64-x86-64"

// Registers go by their DWARF numbers, from the System V psABI.
const (
	stackPointer = 7
	firstVector  = 17
	vectorCount  = 16
	// vectorsStart and pcSlot are places in the kernel's register sets.
	vectorsStart = 160
	pcSlot       = 16
	// trapAdvance is how far past a breakpoint the program stops.
	trapAdvance = 1
)

var (
	preserved = []uint64{3, 6, 12, 13, 14, 15}
	// slots has each general register's place in user_regs_struct.
	slots = []int{10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16}
	trap  = []byte{0xcc}
)
