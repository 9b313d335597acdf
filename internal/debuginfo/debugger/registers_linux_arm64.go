package debugger

// Format is that of the objects that can be run here.
const Format = "elf64-littleaarch64"

// Registers go by their DWARF numbers, from Arm's AADWARF64.
const (
	stackPointer = 31
	firstVector  = 64
	vectorCount  = 32
	// vectorsStart and pcSlot are places in the kernel's register sets.
	vectorsStart = 0
	pcSlot       = 32
	// trapAdvance is how far past a breakpoint the program stops.
	trapAdvance = 0
)

var (
	// The link register is among them, since a leaf function leaves it where it is.
	preserved = []uint64{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30}
	// slots has each general register's place in user_pt_regs.
	slots = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}
	// trap is brk #0.
	trap = []byte{0x00, 0x00, 0x20, 0xd4}
)
