// A GCC plugin that adds the pass "forget", which takes the value from every
// variable of one name that one function declares.
//
//   -fplugin=forget.so -fplugin-arg-forget-after=PASS
//   -fplugin-arg-forget-function=NAME -fplugin-arg-forget-variable=NAME
#include "gcc-plugin.h"

#include "context.h"
#include "tree.h"
#include "tree-pass.h"
#include "gimple.h"
#include "gimple-iterator.h"
#include "ssa.h"

int plugin_is_GPL_compatible;

namespace {

const char *after = "", *owner = "", *variable = "";

bool isNamed(tree declaration, const char *name) {
  return declaration && DECL_NAME(declaration) && id_equal(DECL_NAME(declaration), name);
}

const pass_data description = {GIMPLE_PASS, "forget", OPTGROUP_NONE, TV_NONE, PROP_cfg, 0, 0, 0, 0};

struct Forget : gimple_opt_pass {
  Forget() : gimple_opt_pass(description, g) {}

  unsigned execute(function *body) override {
    basic_block block;
    FOR_EACH_BB_FN(block, body)
      for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);
        if (!gimple_debug_bind_p(statement))
          continue;
        tree bound = gimple_debug_bind_get_var(statement);
        if (isNamed(bound, variable) && isNamed(DECL_CONTEXT(DECL_ORIGIN(bound)), owner)) {
          gimple_debug_bind_reset_value(statement);
          update_stmt(statement);
        }
      }
    return 0;
  }
};

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  for (int i = 0; i < plugin->argc; i++) {
    const plugin_argument &argument = plugin->argv[i];
    (!strcmp(argument.key, "after") ? after : !strcmp(argument.key, "function") ? owner : variable) = argument.value;
  }
  register_pass_info place = {new Forget, after, 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
  return 0;
}
