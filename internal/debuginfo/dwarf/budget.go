package dwarf

// Entries can share tables, lists and origins, so a small file could ask for
// quadratic work. A file may therefore take only so many steps for each byte
// of its debug info; a step is about one byte or one entry decoded.
const (
	budgetPerByte = 64
	baseBudget    = 16 << 20
	// smallWork is not counted: it is within a constant factor of the entry
	// that asked for it, and counting would make the processors contend.
	smallWork = 256

	overBudget = "the debug info refers to the same data too many times"
)

func (d *Data) spend(steps int) bool {
	return steps <= smallWork || d.shared.budget.Add(-int64(steps)) >= 0
}

// Spend accounts for work done on behalf of the entry at an offset of the
// unit, and fails once the file has asked for more than its size can justify.
func (u *Unit) Spend(offset uint32, steps int) error {
	if u.data.spend(steps) {
		return nil
	}
	return u.Errorf(offset, overBudget)
}
