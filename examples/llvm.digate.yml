# .digate.yml for llvm-project. A change that no group's "when" names builds nothing.
# A changed test also selects the group that is named after each target that it requires.
version: 1
build:
  run: |
    # Base is built in another folder; relative paths let it share head's ccache.
    export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
    targets=X86 experimental= projects=
    for group in $DIGATE_GROUPS; do
      case $group in
        clang) projects=clang ;;
        X86) ;;
        ARC | CSKY | DirectX | M68k | Xtensa) experimental+="${experimental:+;}$group" ;;
        *) if [ -d "llvm/lib/Target/$group" ]; then targets+=";$group"; fi ;;
      esac
    done
    cmake -S llvm -B build-digate -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_USE_LINKER=lld \
      -DLLVM_ENABLE_PROJECTS="$projects" -DLLVM_TARGETS_TO_BUILD="$targets" \
      -DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD="$experimental" \
      -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_ENABLE_DEBUGLOC_COVERAGE_TRACKING=COVERAGE \
      -DLLVM_APPEND_VC_REV=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
      -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
    ninja -C build-digate $projects opt llc llvm-dwarfdump llvm-reduce FileCheck
  cc: build-digate/bin/opt
corpus:
  - name: Transforms
    lit: llvm/test/Transforms
    when: ["llvm/{lib,include}/**", "llvm/test/Transforms/**"]
  - name: DebugInfo
    lit: llvm/test/DebugInfo
    when: ["llvm/{lib,include}/**", "llvm/test/DebugInfo/**"]
  - name: Instrumentation
    lit: llvm/test/Instrumentation
    when: "llvm/{lib/Transforms,include/llvm/Transforms,test}/Instrumentation/**"
  - name: Other
    lit: [llvm/test/Analysis, llvm/test/Feature, llvm/test/Other]
    when: "llvm/test/{Analysis,Feature,Other}/**"
  # Generic and X86 test the code generator that all targets share.
  - name: Generic
    lit: [llvm/test/CodeGen/Generic, llvm/test/CodeGen/MIR, llvm/test/CodeGen/MIR2Vec, llvm/test/CodeGen/MLRegAlloc,
          llvm/test/CodeGen/WinCFGuard, llvm/test/CodeGen/WinEH]
    when: ["llvm/{lib,include/llvm}/{CodeGen,CodeGenTypes,MC}/**", "llvm/include/llvm/Target/**", "llvm/lib/Target/*", "llvm/utils/TableGen/**"]
  - name: X86
    lit: llvm/test/CodeGen/X86
    when: ["llvm/{lib,include/llvm}/{CodeGen,CodeGenTypes,MC}/**", "llvm/include/llvm/Target/**", "llvm/lib/Target/*", "llvm/utils/TableGen/**",
           "llvm/{lib/Target,test/CodeGen}/X86/**"]
  - {name: AArch64, lit: llvm/test/CodeGen/AArch64, when: "llvm/{lib/Target,test/CodeGen}/AArch64/**"}
  - {name: AMDGPU, lit: llvm/test/CodeGen/AMDGPU, when: "llvm/{lib/Target,test/CodeGen}/AMDGPU/**"}
  - name: ARM
    lit: [llvm/test/CodeGen/ARM, llvm/test/CodeGen/Thumb, llvm/test/CodeGen/Thumb2]
    when: ["llvm/lib/Target/ARM/**", "llvm/test/CodeGen/{ARM,Thumb,Thumb2}/**"]
  - {name: AVR, lit: llvm/test/CodeGen/AVR, when: "llvm/{lib/Target,test/CodeGen}/AVR/**"}
  - {name: BPF, lit: llvm/test/CodeGen/BPF, when: "llvm/{lib/Target,test/CodeGen}/BPF/**"}
  - {name: Hexagon, lit: llvm/test/CodeGen/Hexagon, when: "llvm/{lib/Target,test/CodeGen}/Hexagon/**"}
  - {name: Lanai, lit: llvm/test/CodeGen/Lanai, when: "llvm/{lib/Target,test/CodeGen}/Lanai/**"}
  - {name: LoongArch, lit: llvm/test/CodeGen/LoongArch, when: "llvm/{lib/Target,test/CodeGen}/LoongArch/**"}
  - {name: Mips, lit: llvm/test/CodeGen/Mips, when: "llvm/{lib/Target,test/CodeGen}/Mips/**"}
  - {name: MSP430, lit: llvm/test/CodeGen/MSP430, when: "llvm/{lib/Target,test/CodeGen}/MSP430/**"}
  - {name: NVPTX, lit: llvm/test/CodeGen/NVPTX, when: "llvm/{lib/Target,test/CodeGen}/NVPTX/**"}
  - {name: PowerPC, lit: llvm/test/CodeGen/PowerPC, when: "llvm/{lib/Target,test/CodeGen}/PowerPC/**"}
  - {name: RISCV, lit: llvm/test/CodeGen/RISCV, when: "llvm/{lib/Target,test/CodeGen}/RISCV/**"}
  - {name: SPIRV, lit: llvm/test/CodeGen/SPIRV, when: "llvm/{lib/Target,test/CodeGen}/SPIRV/**"}
  - {name: SystemZ, lit: llvm/test/CodeGen/SystemZ, when: "llvm/{lib/Target,test/CodeGen}/SystemZ/**"}
  - {name: VE, lit: llvm/test/CodeGen/VE, when: "llvm/{lib/Target,test/CodeGen}/VE/**"}
  - {name: WebAssembly, lit: llvm/test/CodeGen/WebAssembly, when: "llvm/{lib/Target,test/CodeGen}/WebAssembly/**"}
  - {name: XCore, lit: llvm/test/CodeGen/XCore, when: "llvm/{lib/Target,test/CodeGen}/XCore/**"}
  - {name: Sparc, lit: llvm/test/CodeGen/SPARC, when: "llvm/{lib/Target/Sparc,test/CodeGen/SPARC}/**"}
  - {name: ARC, lit: llvm/test/CodeGen/ARC, when: "llvm/{lib/Target,test/CodeGen}/ARC/**"}
  - {name: CSKY, lit: llvm/test/CodeGen/CSKY, when: "llvm/{lib/Target,test/CodeGen}/CSKY/**"}
  - {name: DirectX, lit: llvm/test/CodeGen/DirectX, when: "llvm/{lib/Target,test/CodeGen}/DirectX/**"}
  - {name: M68k, lit: llvm/test/CodeGen/M68k, when: "llvm/{lib/Target,test/CodeGen}/M68k/**"}
  - {name: Xtensa, lit: llvm/test/CodeGen/Xtensa, when: "llvm/{lib/Target,test/CodeGen}/Xtensa/**"}
  - name: clang
    starter: true
    when: "clang/{lib,include}/**"
