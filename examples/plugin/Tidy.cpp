// An out-of-tree pass for digate to guard: it deletes unused instructions.

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Local.h"
#if __has_include("llvm/Plugins/PassPlugin.h") // From LLVM 22.
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct TidyPass : PassInfoMixin<TidyPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isInstructionTriviallyDead(&I))
        continue;
      salvageDebugInfo(I);
      I.eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tidy", "1", [](PassBuilder &Builder) {
            if (auto *Callbacks = Builder.getPassInstrumentationCallbacks())
              Callbacks->addClassToPassName(TidyPass::name(), "tidy");
            Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, auto...) {
              Passes.addPass(createModuleToFunctionPassAdaptor(TidyPass()));
            });
            Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
              if (Name == "tidy")
                Passes.addPass(TidyPass());
              return Name == "tidy";
            });
          }};
}
