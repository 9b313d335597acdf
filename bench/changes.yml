# Changes to LLVM 22's source, for BenchmarkAccuracy. Each side is Debian's source with the edits under its name.
# A change with "passes" is a bug, which a right report charges to one of those passes. The labels are model-labelled.
# Those marked held-out were not run while the verdict was being tuned.

# Defaults tuned.
- name: phi-node-folding-threshold
  head: [{file: Transforms/Utils/SimplifyCFG.cpp, option: phi-node-folding-threshold, default: "4"}]
- name: inline-instr-cost
  held-out: true
  head: [{file: Analysis/InlineCost.cpp, option: inline-instr-cost, default: "4"}]
- name: inlinedefault-threshold
  head: [{file: Analysis/InlineCost.cpp, option: inlinedefault-threshold, default: "300"}]
- name: two-entry-phi-node-folding-threshold
  held-out: true
  head: [{file: Transforms/Utils/SimplifyCFG.cpp, option: two-entry-phi-node-folding-threshold, default: "8"}]
- name: jump-threading-threshold
  head: [{file: Transforms/Scalar/JumpThreading.cpp, option: jump-threading-threshold, default: "12"}]
- name: unroll-threshold-default
  held-out: true
  head: [{file: Transforms/Scalar/LoopUnrollPass.cpp, option: unroll-threshold-default, default: "400"}]
- name: rotation-max-header-size
  head: [{file: Transforms/Scalar/LoopRotation.cpp, option: rotation-max-header-size, default: "4"}]
- name: bonus-inst-threshold
  held-out: true
  head: [{file: Transforms/Scalar/SimplifyCFGPass.cpp, option: bonus-inst-threshold, default: "3"}]
- name: slp-threshold
  head: [{file: Transforms/Vectorize/SLPVectorizer.cpp, option: slp-threshold, default: "-4"}]
- name: scev-cheap-expansion-budget
  held-out: true
  head: [{file: Transforms/Utils/ScalarEvolutionExpander.cpp, option: scev-cheap-expansion-budget, default: "16"}]
- name: tail-dup-size
  head: [{file: CodeGen/TailDuplicator.cpp, option: tail-dup-size, default: "4"}]
- name: tail-merge-size
  held-out: true
  head: [{file: CodeGen/BranchFolding.cpp, option: tail-merge-size, default: "5"}]
- name: misched-limit
  head: [{file: CodeGen/MachineScheduler.cpp, option: misched-limit, default: "4"}]
- name: tail-dup-placement-threshold
  held-out: true
  head: [{file: CodeGen/MachineBlockPlacement.cpp, option: tail-dup-placement-threshold, default: "5"}]
- name: machine-sink-split
  head: [{file: CodeGen/MachineSink.cpp, option: machine-sink-split, default: "false"}]
- name: memdep-block-scan-limit
  held-out: true
  head: [{file: Analysis/MemoryDependenceAnalysis.cpp, option: memdep-block-scan-limit, default: "10"}]

# Transformations switched off in base, so that head seems to add them.
- name: enable-load-pre
  base: [{file: Transforms/Scalar/GVN.cpp, option: enable-load-pre, default: "false"}]
- name: enable-pre
  held-out: true
  base: [{file: Transforms/Scalar/GVN.cpp, option: enable-pre, default: "false"}]
- name: instcombine-code-sinking
  base: [{file: Transforms/InstCombine/InstructionCombining.cpp, option: instcombine-code-sinking, default: "false"}]
- name: simplifycfg-sink-common
  held-out: true
  base: [{file: Transforms/Utils/SimplifyCFG.cpp, option: simplifycfg-sink-common, default: "false"}]
- name: simplifycfg-hoist-common
  base: [{file: Transforms/Utils/SimplifyCFG.cpp, option: simplifycfg-hoist-common, default: "false"}]
- name: disable-licm-promotion
  held-out: true
  base: [{file: Transforms/Scalar/LICM.cpp, option: disable-licm-promotion, default: "true"}]
- name: indvars-widen-indvars
  base: [{file: Transforms/Scalar/IndVarSimplify.cpp, option: indvars-widen-indvars, default: "false"}]
- name: disable-lftr
  held-out: true
  base: [{file: Transforms/Scalar/IndVarSimplify.cpp, option: disable-lftr, default: "true"}]
- name: enable-constraint-elimination
  base: [{file: Passes/PassBuilderPipelines.cpp, option: enable-constraint-elimination, default: "false"}]
- name: instcombine-negator-enabled
  held-out: true
  base: [{file: Transforms/InstCombine/InstCombineNegator.cpp, option: instcombine-negator-enabled, default: "false"}]
- name: disable-machine-sink
  base: [{file: CodeGen/TargetPassConfig.cpp, option: disable-machine-sink, default: "true"}]
- name: disable-machine-licm
  held-out: true
  base: [{file: CodeGen/TargetPassConfig.cpp, option: disable-machine-licm, default: "true"}]
- name: disable-copyprop
  base: [{file: CodeGen/TargetPassConfig.cpp, option: disable-copyprop, default: "true"}]
- name: twoaddr-reschedule
  held-out: true
  base: [{file: CodeGen/TwoAddressInstructionPass.cpp, option: twoaddr-reschedule, default: "false"}]

# Bugs: a statement that keeps debug info is deleted. They were drawn at random from the statements of the -O2 passes that call
# setDebugLoc, salvageDebugInfo, replaceAllDbgUsesWith or their like in the back end, and whose deletion changes one of the objects.
# The passes of a shared utility are those that call it.
- name: Reassociate-963
  head: [{file: Transforms/Scalar/Reassociate.cpp, delete: 963, call: setDebugLoc}]
  passes: [reassociate]
- name: CodeGenPrepare-2328
  held-out: true
  head: [{file: CodeGen/CodeGenPrepare.cpp, delete: 2328, call: setDebugLoc}]
  passes: [codegenprepare]
- name: SelectionDAG-9501
  head: [{file: CodeGen/SelectionDAG/SelectionDAG.cpp, delete: 9501, call: setDebugLoc}]
  passes: [x86-isel]
- name: InlineSpiller-1076
  held-out: true
  head: [{file: CodeGen/InlineSpiller.cpp, delete: 1076, call: substituteDebugValuesForInst}]
  passes: [greedy, virtregrewriter]
- name: SelectionDAG-12395
  head: [{file: CodeGen/SelectionDAG/SelectionDAG.cpp, delete: 12395, call: transferDbgValues}]
  passes: [x86-isel]
- name: ScalarEvolutionExpander-343
  held-out: true
  head: [{file: Transforms/Utils/ScalarEvolutionExpander.cpp, delete: 343, call: setDebugLoc}]
  passes: [indvars, loop-reduce, loop-vectorize, loop-idiom, loop-unroll]
- name: CodeGenPrepare-1898
  head: [{file: CodeGen/CodeGenPrepare.cpp, delete: 1898, call: setDebugLoc}]
  passes: [codegenprepare]
- name: BasicBlockUtils-629
  held-out: true
  head: [{file: Transforms/Utils/BasicBlockUtils.cpp, delete: 629, call: setDebugLoc}]
  passes: [loop-simplify, loop-rotate, simple-loop-unswitch, loop-unroll, loop-unroll-full, loop-vectorize, loop-reduce, licm, indvars, loop-deletion, jump-threading, gvn, codegenprepare, simplifycfg]
- name: TwoAddressInstructionPass-806
  head: [{file: CodeGen/TwoAddressInstructionPass.cpp, delete: 806, call: makeDebugValueSubstitution}]
  passes: [twoaddressinstruction]
- name: LoopRotationUtils-791
  held-out: true
  head: [{file: Transforms/Utils/LoopRotationUtils.cpp, delete: 791, call: setDebugLoc}]
  passes: [loop-rotate]
- name: SimplifyIndVar-2125
  head: [{file: Transforms/Utils/SimplifyIndVar.cpp, delete: 2125, call: setDebugLoc}]
  passes: [indvars]
- name: InstCombinePHI-45
  held-out: true
  head: [{file: Transforms/InstCombine/InstCombinePHI.cpp, delete: 45, call: setDebugLoc}]
  passes: [instcombine]
- name: RegisterCoalescer-1418
  head: [{file: CodeGen/RegisterCoalescer.cpp, delete: 1418, call: setDebugLoc}]
  passes: [register-coalescer]
- name: InstCombineLoadStoreAlloca-1654
  held-out: true
  head: [{file: Transforms/InstCombine/InstCombineLoadStoreAlloca.cpp, delete: 1654, call: setDebugLoc}]
  passes: [instcombine]
- name: SelectionDAG-1442
  head: [{file: CodeGen/SelectionDAG/SelectionDAG.cpp, delete: 1442, call: setDebugLoc}]
  passes: [x86-isel]
- name: Local-3407
  held-out: true
  head: [{file: Transforms/Utils/Local.cpp, delete: 3407, call: setDebugLoc}]
  passes: [simplifycfg]
- name: SCCPSolver-235
  head: [{file: Transforms/Utils/SCCPSolver.cpp, delete: 235, call: setDebugLoc}]
  passes: [sccp, ipsccp]
- name: JumpThreading-2433
  held-out: true
  head: [{file: Transforms/Scalar/JumpThreading.cpp, delete: 2433, call: setDebugLoc}]
  passes: [jump-threading]
- name: MachineCSE-884
  head: [{file: CodeGen/MachineCSE.cpp, delete: 884, call: setDebugLoc}]
  passes: [machine-cse]
- name: InstructionCombining-5610
  held-out: true
  head: [{file: Transforms/InstCombine/InstructionCombining.cpp, delete: 5610, call: salvageDebugInfoForDbgValues}]
  passes: [instcombine]
- name: Reassociate-1037
  head: [{file: Transforms/Scalar/Reassociate.cpp, delete: 1037, call: setDebugLoc}]
  passes: [reassociate]
- name: InlineFunction-1879
  held-out: true
  head: [{file: Transforms/Utils/InlineFunction.cpp, delete: 1879, call: setDebugLoc}]
  passes: [inline]
- name: LICM-1822
  head: [{file: Transforms/Scalar/LICM.cpp, delete: 1822, call: setDebugLoc}]
  passes: [licm]
- name: Reassociate-1016
  held-out: true
  head: [{file: Transforms/Scalar/Reassociate.cpp, delete: 1016, call: setDebugLoc}]
  passes: [reassociate]
- name: InstructionCombining-5999
  head: [{file: Transforms/InstCombine/InstructionCombining.cpp, delete: 5999, call: salvageDebugInfo}]
  passes: [instcombine]
- name: SimpleLoopUnswitch-930
  held-out: true
  head: [{file: Transforms/Scalar/SimpleLoopUnswitch.cpp, delete: 930, call: setDebugLoc}]
  passes: [simple-loop-unswitch]
- name: SimplifyCFG-7851
  head: [{file: Transforms/Utils/SimplifyCFG.cpp, delete: 7851, call: setDebugLoc}]
  passes: [simplifycfg]
- name: EarlyCSE-1387
  held-out: true
  head: [{file: Transforms/Scalar/EarlyCSE.cpp, delete: 1387, call: salvageDebugInfo}]
  passes: [early-cse]
- name: CorrelatedValuePropagation-1121
  head: [{file: Transforms/Scalar/CorrelatedValuePropagation.cpp, delete: 1121, call: setDebugLoc}]
  passes: [correlated-propagation]
- name: SelectionDAG-12451
  held-out: true
  head: [{file: CodeGen/SelectionDAG/SelectionDAG.cpp, delete: 12451, call: transferDbgValues}]
  passes: [x86-isel]
- name: Local-582
  head: [{file: Transforms/Utils/Local.cpp, delete: 582, call: salvageDebugInfo}]
  passes: [instcombine, early-cse, simplifycfg, gvn, licm, indvars, sroa, dse, adce, bdce, reassociate, jump-threading, correlated-propagation, loop-rotate, loop-instsimplify, loop-unroll, loop-unroll-full, loop-vectorize, slp-vectorizer, loop-reduce, codegenprepare, instsimplify, sccp, ipsccp, inline]
- name: InstCombineSimplifyDemanded-193
  held-out: true
  head: [{file: Transforms/InstCombine/InstCombineSimplifyDemanded.cpp, delete: 193, call: salvageDebugInfo}]
  passes: [instcombine]
- name: InstCombineCasts-1483
  head: [{file: Transforms/InstCombine/InstCombineCasts.cpp, delete: 1483, call: replaceAllDbgUsesWith}]
  passes: [instcombine]
- name: BasicBlockUtils-1659
  held-out: true
  head: [{file: Transforms/Utils/BasicBlockUtils.cpp, delete: 1659, call: setDebugLoc}]
  passes: [loop-simplify, loop-rotate, simple-loop-unswitch, loop-unroll, loop-unroll-full, loop-vectorize, loop-reduce, licm, indvars, loop-deletion, jump-threading, gvn, codegenprepare, simplifycfg]

# New transformations, each written with and without the statement that keeps its debug info.
- name: simplifycfg-or-to-xor
  head:
    - file: Transforms/Utils/SimplifyCFG.cpp
      after: "bool SimplifyCFGOpt::simplifyOnce("
      insert: |
        for (Instruction &I : make_early_inc_range(*BB))
          if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint()) {
            auto *Xor = BinaryOperator::CreateXor(I.getOperand(0), I.getOperand(1), "xor", I.getIterator());
            Xor->setDebugLoc(I.getDebugLoc());
            I.replaceAllUsesWith(Xor);
            I.eraseFromParent();
          }
- name: simplifycfg-or-to-xor-careless
  head:
    - file: Transforms/Utils/SimplifyCFG.cpp
      after: "bool SimplifyCFGOpt::simplifyOnce("
      insert: |
        for (Instruction &I : make_early_inc_range(*BB))
          if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint()) {
            auto *Xor = BinaryOperator::CreateXor(I.getOperand(0), I.getOperand(1), "xor", I.getIterator());
            I.replaceAllUsesWith(Xor);
            I.eraseFromParent();
          }
  passes: [simplifycfg]
- name: gvn-zext-to-sext
  held-out: true
  head:
    - file: Transforms/Scalar/GVN.cpp
      after: "bool GVNPass::processInstruction("
      insert: |
        if (isa<ZExtInst>(I) && I->hasNonNeg()) {
          auto *Signed = new SExtInst(I->getOperand(0), I->getType(), "signed", I->getIterator());
          Signed->setDebugLoc(I->getDebugLoc());
          I->replaceAllUsesWith(Signed);
          salvageAndRemoveInstruction(I);
          return true;
        }
- name: gvn-zext-to-sext-careless
  held-out: true
  head:
    - file: Transforms/Scalar/GVN.cpp
      after: "bool GVNPass::processInstruction("
      insert: |
        if (isa<ZExtInst>(I) && I->hasNonNeg()) {
          auto *Signed = new SExtInst(I->getOperand(0), I->getType(), "signed", I->getIterator());
          I->replaceAllUsesWith(Signed);
          salvageAndRemoveInstruction(I);
          return true;
        }
  passes: [gvn]
- name: licm-shl-to-add
  held-out: true
  head:
    - file: Transforms/Scalar/LICM.cpp
      after: "  // expression out of the loop."
      insert: |
        if (Value *X; PatternMatch::match(&I, PatternMatch::m_Shl(PatternMatch::m_Value(X), PatternMatch::m_One()))) {
          auto *Sum = BinaryOperator::CreateAdd(X, X, "sum", I.getIterator());
          Sum->setDebugLoc(I.getDebugLoc());
          I.replaceAllUsesWith(Sum);
          eraseInstruction(I, SafetyInfo, MSSAU);
          return true;
        }
- name: licm-shl-to-add-careless
  held-out: true
  head:
    - file: Transforms/Scalar/LICM.cpp
      after: "  // expression out of the loop."
      insert: |
        if (Value *X; PatternMatch::match(&I, PatternMatch::m_Shl(PatternMatch::m_Value(X), PatternMatch::m_One()))) {
          auto *Sum = BinaryOperator::CreateAdd(X, X, "sum", I.getIterator());
          I.replaceAllUsesWith(Sum);
          eraseInstruction(I, SafetyInfo, MSSAU);
          return true;
        }
  passes: [licm]
- name: gvn-widen-add
  head:
    - file: Transforms/Scalar/GVN.cpp
      after: "bool GVNPass::processInstruction("
      insert: |
        if (auto *Add = isa<SExtInst>(I) ? dyn_cast<BinaryOperator>(I->getOperand(0)) : nullptr;
            Add && Add->getOpcode() == Instruction::Add && Add->hasNoSignedWrap() && Add->hasOneUse() && Add->getParent() == I->getParent()) {
          IRBuilder<> Builder(I);
          Value *Left = Builder.CreateSExt(Add->getOperand(0), I->getType());
          I->replaceAllUsesWith(Builder.CreateNSWAdd(Left, Builder.CreateSExt(Add->getOperand(1), I->getType())));
          salvageAndRemoveInstruction(I);
          salvageDebugInfo(*Add);
          removeInstruction(Add);
          return true;
        }
- name: gvn-widen-add-careless
  head:
    - file: Transforms/Scalar/GVN.cpp
      after: "bool GVNPass::processInstruction("
      insert: |
        if (auto *Add = isa<SExtInst>(I) ? dyn_cast<BinaryOperator>(I->getOperand(0)) : nullptr;
            Add && Add->getOpcode() == Instruction::Add && Add->hasNoSignedWrap() && Add->hasOneUse() && Add->getParent() == I->getParent()) {
          IRBuilder<> Builder(I);
          Value *Left = Builder.CreateSExt(Add->getOperand(0), I->getType());
          I->replaceAllUsesWith(Builder.CreateNSWAdd(Left, Builder.CreateSExt(Add->getOperand(1), I->getType())));
          salvageAndRemoveInstruction(I);
          removeInstruction(Add);
          return true;
        }
  passes: [gvn]
