// A pass plugin that damages debug info on request, to stand in for a compiler
// change. What it does comes from PLANT, which is a macro or else an environment
// variable:
//
//   ACTION:POINT:FUNCTION:ARGUMENT
//
// ACTION    kill    makes the records of the variable ARGUMENT undefined
//           erase   deletes them
//           unline  drops the location of up to ARGUMENT instructions
//           crash   aborts; hang never returns
// POINT     start, peephole, scalar, vector, last; loop and scc are a loop pass
//           and a call-graph pass; renamed is scalar under another name
// FUNCTION  part of the name of the function that declares the variable or holds
//           the instructions
//
// With an empty PLANT the plugin adds no pass. The action "idle" adds one that
// does nothing, and the point "licm" one more run of LLVM's own.
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#if __has_include("llvm/Plugins/PassPlugin.h") // From LLVM 22.
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace {

struct Plant {
  StringRef Action, Point, Target, Argument;

  static Plant read() {
#ifdef PLANT
    StringRef Text = PLANT;
#else
    StringRef Text = getenv("PLANT") ? getenv("PLANT") : "";
#endif
    SmallVector<StringRef> Parts;
    Text.split(Parts, ':');
    Parts.resize(4);
    return {Parts[0], Parts[1], Parts[2], Parts[3]};
  }

  void damageRecords(Instruction &I) const {
    for (DbgVariableRecord &Record : make_early_inc_range(filterDbgVars(I.getDbgRecordRange()))) {
      DILocalVariable *Variable = Record.getVariable();
      if (Variable->getName() != Argument || !Variable->getScope()->getSubprogram()->getName().contains(Target))
        continue;
      if (Action == "erase") {
        Record.eraseFromParent();
        continue;
      }
      Record.setKillLocation();
      if (Record.isDbgAssign())
        Record.setKillAddress();
    }
  }

  template <typename Blocks> void apply(Function &F, Blocks &&Range) const {
    bool Targeted = F.getName().contains(Target);
    if (Targeted && Action == "crash")
      abort();
    for (volatile bool Stuck = Targeted && Action == "hang"; Stuck;) {
    }
    unsigned Budget = 0;
    if (Targeted && Action == "unline")
      Argument.getAsInteger(10, Budget);
    for (BasicBlock *Block : Range)
      for (Instruction &I : *Block) {
        if (Action == "kill" || Action == "erase")
          damageRecords(I);
        // A call that can be inlined must keep a location.
        if (Budget > 0 && I.getDebugLoc() && !isa<PHINode, CallBase, AllocaInst>(I)) {
          I.setDebugLoc(DebugLoc());
          --Budget;
        }
      }
  }
};

struct PlantedPass : PassInfoMixin<PlantedPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    Plant::read().apply(F, make_pointer_range(F));
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct RenamedPass : PassInfoMixin<RenamedPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) { return PlantedPass().run(F, Analyses); }
  static bool isRequired() { return true; }
};

struct PlantedLoopPass : PassInfoMixin<PlantedLoopPass> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &, LPMUpdater &) {
    Plant::read().apply(*L.getHeader()->getParent(), L.blocks());
    return PreservedAnalyses::all();
  }
};

struct PlantedSCCPass : PassInfoMixin<PlantedSCCPass> {
  PreservedAnalyses run(LazyCallGraph::SCC &C, CGSCCAnalysisManager &, LazyCallGraph &, CGSCCUpdateResult &) {
    for (LazyCallGraph::Node &N : C)
      Plant::read().apply(N.getFunction(), make_pointer_range(N.getFunction()));
    return PreservedAnalyses::all();
  }
};

void registerPlant(PassBuilder &PB) {
  auto InFunction = [](FunctionPassManager &FPM, OptimizationLevel) { FPM.addPass(PlantedPass()); };
  auto InModule = [](ModulePassManager &MPM, auto...) { MPM.addPass(createModuleToFunctionPassAdaptor(PlantedPass())); };
  StringRef Point = Plant::read().Point;
  if (Point == "start")
    PB.registerPipelineStartEPCallback(InModule);
  if (Point == "peephole")
    PB.registerPeepholeEPCallback(InFunction);
  if (Point == "scalar")
    PB.registerScalarOptimizerLateEPCallback(InFunction);
  if (Point == "renamed")
    PB.registerScalarOptimizerLateEPCallback([](FunctionPassManager &FPM, OptimizationLevel) { FPM.addPass(RenamedPass()); });
  if (Point == "licm")
    PB.registerPeepholeEPCallback([](FunctionPassManager &FPM, OptimizationLevel) {
      FPM.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
    });
  if (Point == "vector")
    PB.registerVectorizerStartEPCallback(InFunction);
  if (Point == "last")
    PB.registerOptimizerLastEPCallback(InModule);
  if (Point == "loop")
    PB.registerLoopOptimizerEndEPCallback([](LoopPassManager &LPM, OptimizationLevel) { LPM.addPass(PlantedLoopPass()); });
  if (Point == "scc")
    PB.registerCGSCCOptimizerLateEPCallback([](CGSCCPassManager &CPM, OptimizationLevel) { CPM.addPass(PlantedSCCPass()); });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() { return {LLVM_PLUGIN_API_VERSION, "plant", "1", registerPlant}; }
