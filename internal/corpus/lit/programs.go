package lit

import (
	"path"
	"slices"
	"strings"
)

// interpretProgram emulates one program, and returns its standard output.
func (s *interpreter) interpretProgram(words []string, stdin Content, expectsFailure bool) Content {
	for len(words) > 0 && (words[0] == "not" || words[0] == "--crash" || words[0] == "env" || strings.Contains(words[0], "=")) {
		expectsFailure = expectsFailure || words[0] == "not"
		words = words[1:]
	}
	if len(words) == 0 {
		return stdin
	}
	program, args := words[0], words[1:]
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg != "-" && strings.HasPrefix(arg, "-") })
	switch program {
	case "opt", "llc":
		return s.interpretTool(program, args, stdin, expectsFailure)
	case "llvm-as", "llvm-dis":
		// The text and the bitcode of a module are interchangeable.
		arguments := s.parseArguments(args, stdin)
		return s.writeOutput(arguments.outputPath, arguments.input)
	case "cat":
		return s.concatenateFiles(operands, stdin)
	case "echo":
		return emulateEcho(args)
	case "sed", "grep":
		return s.emulateFilter(words, stdin)
	case "tee":
		for _, name := range operands {
			s.fs.write(name, stdin)
		}
		return stdin
	case "cd", "cp", "mv", "rm", "mkdir", "touch", "split-file":
		s.emulateFileCommand(program, operands)
		return Literal{}
	}
	s.markOutputsUnknown(args)
	// A substitution that the test suite defines may stand for opt or llc.
	if strings.HasPrefix(program, "%") && (strings.Contains(program, "opt") || strings.Contains(program, "llc")) {
		s.runs = append(s.runs, Run{Line: s.line, Unusable: UnknownSubstitution})
	}
	return unknown{GeneratedInput}
}

// interpretTool records a run of opt or llc.
func (s *interpreter) interpretTool(tool string, args []string, stdin Content, expectsFailure bool) Content {
	arguments := s.parseArguments(args, stdin)
	run := Run{Line: s.line, Command: Command{Tool: tool, Args: arguments.options, Files: arguments.files}, Input: arguments.input}
	var output Content = ToolOutput{run.Command, run.Input}
	switch {
	case expectsFailure:
		run.Unusable = ExpectsFailure
	case arguments.unusable != "":
		run.Unusable = arguments.unusable
	default:
		run.Unusable = checkContent(output)
	}
	if run.Unusable != "" {
		output = unknown{GeneratedInput}
	}
	if !expectsFailure && !run.Transforms() && run.Unusable != LoadsPlugin && run.Unusable != UnknownSubstitution {
		run.Unusable = NoTransform
	}
	s.runs = append(s.runs, run)
	for _, name := range arguments.secondaryOutputs {
		s.fs.write(name, unknown{GeneratedInput})
	}
	return s.writeOutput(arguments.outputPath, output)
}

// writeOutput sends content to the value of -o, and returns the standard output.
func (s *interpreter) writeOutput(outputPath string, content Content) Content {
	if outputPath == "" || outputPath == "-" {
		return content
	}
	s.fs.write(outputPath, content)
	return Literal{}
}

func (s *interpreter) concatenateFiles(names []string, stdin Content) Content {
	var contents Concatenation
	for _, name := range names {
		if name == "-" {
			contents = append(contents, stdin)
		} else {
			contents = append(contents, s.fs.read(name))
		}
	}
	switch len(contents) {
	case 0:
		return stdin
	case 1:
		return contents[0]
	}
	return contents
}

var echoEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t")

func emulateEcho(args []string) Content {
	terminator, hasEscapes := "\n", false
	for len(args) > 0 && slices.Contains([]string{"-n", "-e", "-ne", "-en"}, args[0]) {
		if strings.Contains(args[0], "n") {
			terminator = ""
		}
		hasEscapes = hasEscapes || strings.Contains(args[0], "e")
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if hasEscapes {
		text = echoEscapes.Replace(text)
	}
	return Literal{text + terminator}
}

func (s *interpreter) emulateFilter(words []string, stdin Content) Content {
	filter, err := parseFilter(words)
	if err != nil {
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") }) && words[0] == "sed" {
			s.fs.write(words[len(words)-1], unknown{GeneratedInput})
		}
		return unknown{GeneratedInput}
	}
	if !filter.inPlace {
		return Filtered{filter.args, s.concatenateFiles(filter.files, stdin)}
	}
	for _, name := range filter.files {
		s.fs.write(name, Filtered{filter.args, s.fs.read(name)})
	}
	return Literal{}
}

func (s *interpreter) emulateFileCommand(program string, operands []string) {
	if len(operands) == 0 {
		return
	}
	sources, destination := operands[:len(operands)-1], operands[len(operands)-1]
	switch program {
	case "cd":
		s.fs.workingDirectory = s.fs.resolve(destination)
	case "mkdir":
		for _, name := range operands {
			s.fs.directories[s.fs.resolve(name)] = true
		}
	case "rm":
		for _, name := range operands {
			s.fs.remove(name)
		}
	case "touch":
		for _, name := range operands {
			s.fs.appendTo(name, Literal{})
		}
	case "split-file":
		s.fs.directories[s.fs.resolve(destination)] = true
		if len(sources) == 1 && s.fs.resolve(sources[0]) == testFile {
			for _, name := range s.fs.test.listParts() {
				s.fs.write(destination+"/"+name, Part{name})
			}
		}
	case "cp", "mv":
		for _, source := range sources {
			target := destination
			if s.fs.isDirectory(destination) {
				target += "/" + strings.Replace(path.Base(source), testFile, s.fs.test.fileName, 1)
			}
			s.fs.write(target, s.fs.read(source))
		}
	}
}

// markOutputsUnknown records what a program that is not emulated may write: the value of -o, and
// each temporary file in args that does not exist yet.
func (s *interpreter) markOutputsUnknown(args []string) {
	for i, arg := range args {
		option, name := splitPathOption(arg)
		isOutput := option == "-o=" || option == "--output=" || i > 0 && args[i-1] == "-o"
		if isOutput || isTemporaryPath(name) && !s.fs.exists(name) {
			s.fs.write(name, unknown{GeneratedInput})
		}
	}
}
