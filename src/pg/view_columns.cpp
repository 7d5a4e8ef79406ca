#include "pg/view_columns.hpp"

#include <cstring>

#include "pg/datum.hpp"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <nodes/parsenodes.h>
#include <parser/parsetree.h>
}

namespace epicenter::pg {
namespace {

// The walk runs under one guard, so it holds only PostgreSQL's own lists.
struct Walk {
  List* seen = NIL;   // target entries, which ends recursive queries
  List* found = NIL;  // column numbers, paired with `relations`
  List* relations = NIL;
};

struct Scope {
  Query* query;
  Scope* outer;
  Walk* walk;
};

Scope* scope_above(Scope* scope, Index levels) {
  for (; levels > 0; --levels) scope = scope->outer;
  return scope;
}

bool visit(Node* node, void* context);

// Column 0 stands for all.
void visit_output(Query* query, int column, Scope* outer) {
  check_stack_depth();
  CHECK_FOR_INTERRUPTS();
  Scope scope{query, outer, outer->walk};
  ListCell* cell = nullptr;
  if (query->setOperations != nullptr) {
    foreach (cell, query->rtable) {
      const auto* branch = lfirst_node(RangeTblEntry, cell);
      if (branch->rtekind == RTE_SUBQUERY) visit_output(branch->subquery, column, &scope);
    }
    return;
  }
  foreach (cell, query->targetList) {
    auto* target = lfirst_node(TargetEntry, cell);
    if (target->resjunk || (column != 0 && target->resno != column) ||
        list_member_ptr(scope.walk->seen, target))
      continue;
    scope.walk->seen = lappend(scope.walk->seen, target);
    visit(reinterpret_cast<Node*>(target->expr), &scope);
  }
}

void visit_nth(List* expressions, int column, Scope* scope) {
  visit(static_cast<Node*>(column > 0 ? list_nth(expressions, column - 1) : expressions), scope);
}

void visit_column(Var* var, Scope* scope) {
  scope = scope_above(scope, var->varlevelsup);
  const RangeTblEntry* from = rt_fetch(var->varno, scope->query->rtable);
  if (from->rtekind == RTE_RELATION) {
    scope->walk->found = lappend_int(scope->walk->found, var->varattno);
    scope->walk->relations = lappend_oid(scope->walk->relations, from->relid);
  } else if (from->rtekind == RTE_SUBQUERY) {
    visit_output(from->subquery, var->varattno, scope);
  } else if (from->rtekind == RTE_JOIN) {
    visit_nth(from->joinaliasvars, var->varattno, scope);
#if PG_VERSION_NUM >= 180000
  } else if (from->rtekind == RTE_GROUP) {
    visit_nth(from->groupexprs, var->varattno, scope);
#endif
  } else if (from->rtekind == RTE_CTE) {
    Scope* owner = scope_above(scope, from->ctelevelsup);
    ListCell* cell = nullptr;
    foreach (cell, owner->query->cteList) {
      const auto* named = lfirst_node(CommonTableExpr, cell);
      if (std::strcmp(named->ctename, from->ctename) == 0)
        visit_output(castNode(Query, named->ctequery), var->varattno, owner);
    }
  } else if (!list_member_ptr(scope->walk->seen, from)) {
    scope->walk->seen = lappend(scope->walk->seen, const_cast<RangeTblEntry*>(from));
    visit(reinterpret_cast<Node*>(from->functions), scope);
    visit(reinterpret_cast<Node*>(from->values_lists), scope);
    visit(reinterpret_cast<Node*>(from->tablefunc), scope);
  }
}

bool visit(Node* node, void* context) {
  auto* scope = static_cast<Scope*>(context);
  if (node == nullptr) return false;
  if (IsA(node, Var)) {
    visit_column(castNode(Var, node), scope);
  } else if (IsA(node, Query)) {
    visit_output(castNode(Query, node), 0, scope);
  } else {
#if PG_VERSION_NUM >= 160000
    expression_tree_walker(node, visit, context);
#else
    expression_tree_walker(node, reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(visit)), context);
#endif
  }
  return false;
}

}  // namespace

std::vector<ColumnUse> view_columns(std::string_view definition) {
  Query* query = guard(
      [&] { return linitial_node(Query, static_cast<List*>(stringToNode(to_server_string(definition)))); });
  std::vector<ColumnUse> uses;
  for (int column = 1; column <= list_length(query->targetList); ++column) {
    Walk walk;
    Scope top{nullptr, nullptr, &walk};
    guard([&] { visit_output(query, column, &top); });
    for (int i = 0; i < list_length(walk.found); ++i) {
      uses.push_back({column, list_nth_oid(walk.relations, i), list_nth_int(walk.found, i)});
    }
  }
  return uses;
}

}  // namespace epicenter::pg
