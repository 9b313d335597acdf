package report

// Remark is a review comment for the source of the pass behind the causes.
func Remark(causes []Cause) string {
	m := &markdownWriter{rows: openCauses}
	m.block("digate traced a loss of debug info to this pass. This line is a guess at where.")
	m.causes(fitting(m, causes))
	return m.String()
}
