/* A TFLite external delegate that takes a network's last softmax and runs the stock kernel on it.
   With -DWRONG it computes nothing, and with -DIDLE it takes nothing.
   The structures are the leading members of those in TFLite's C API. */
#include <stddef.h>

enum { SOFTMAX = 25 };
typedef struct { int size, data[1]; } Ints;
typedef struct { void *members[10]; } Node;
typedef struct Context Context;
typedef int Stage(Context *, Node *);
typedef struct {
  void *init, *free;
  Stage *prepare, *invoke;
  void *profiling;
  int code;
  const char *name;
  void *rest[4];
} Kernel;
typedef struct Delegate {
  void *data;
  int (*prepare)(Context *, struct Delegate *);
  void *rest[5];
} Delegate;
struct Context {
  size_t tensor_count;
  int (*get_plan)(Context *, Ints **);
  void *unused[5];
  int (*get_node)(Context *, int, Node **, Kernel **);
  int (*replace)(Context *, Kernel, const Ints *, Delegate *);
};

static Node taken;
static Kernel stock;

static int prepare(Context *context, Node *node) { return stock.prepare(context, &taken); }

static int invoke(Context *context, Node *node) {
#ifdef WRONG
  return 0;
#endif
  return stock.invoke(context, &taken);
}

static int take_softmax(Context *context, Delegate *delegate) {
  Ints *plan, chosen = {1, {0}};
#ifdef IDLE
  return 0;
#endif
  context->get_plan(context, &plan);
  for (int i = 0; i < plan->size; i++) {
    Node *node;
    Kernel *kernel;
    context->get_node(context, plan->data[i], &node, &kernel);
    if (kernel->code == SOFTMAX) taken = *node, stock = *kernel, chosen.data[0] = plan->data[i];
  }
  Kernel ours = {.prepare = prepare, .invoke = invoke, .name = "test"};
  return context->replace(context, ours, &chosen, delegate);
}

static Delegate delegate = {.prepare = take_softmax};
Delegate *tflite_plugin_create_delegate() { return &delegate; }
void tflite_plugin_destroy_delegate(Delegate *unused) {}
