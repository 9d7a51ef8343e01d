/* A block's threads as fibres. Each runs until it ends or waits at a barrier; then another is drawn
 * at random from those that can go on.
 *
 * This file is compiled without sanitizers, which cannot follow a jump between stacks. */
#include <sys/mman.h>
#include <ucontext.h>

#include "emulation.h"

dim3 gridDim, blockDim, blockIdx, threadIdx;

static constexpr unsigned WARP = 32, MOST_THREADS = 1024;
static constexpr size_t STACK_BYTES = 64 << 10, GUARD_BYTES = 4096;

/* Where to go on from. swapcontext would make a system call at every switch. */
struct context {
    void *registers[5];
    context *next_idle;
};

struct thread {
    context *fibre; /* NULL until it starts */
    dim3 index;
    unsigned exchanges;
    uint32_t offered[2]; /* in turn, since a lane can be one exchange ahead of its partner */
};

struct barrier {
    thread *waiting[MOST_THREADS];
    unsigned count;
};

static context scheduler, fibres[MOST_THREADS], *idle_fibres;
static unsigned fibre_count;

static const emulated_work *body;
static thread threads[MOST_THREADS], *ready[MOST_THREADS], *current;
static unsigned thread_count, ready_count, ended_count;
static barrier block_barrier, warp_barriers[MOST_THREADS / WARP];

static unsigned random_below(unsigned bound) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) * bound >> 32;
}

[[gnu::noinline]] static void jump(context *to) {
    __builtin_longjmp(to->registers, 1);
}

[[gnu::noinline]] static void switch_to(context *to, context *from) {
    if (__builtin_setjmp(from->registers) == 0)
        jump(to);
}

/* A fibre whose thread has ended waits here for another. */
static void fibre_main() {
    for (context *self = current->fibre;; switch_to(&scheduler, self)) {
        body->run();
        ended_count++;
        self->next_idle = idle_fibres;
        idle_fibres = self;
    }
}

[[gnu::noinline]] static void enter_new_fibre() {
    static ucontext_t start;
    void *stack = mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) || getcontext(&start))
        emulation_abort("no stack for a fibre");
    start.uc_stack.ss_sp = stack;
    /* Staggered, so that the stacks' tops do not share cache sets. */
    start.uc_stack.ss_size = GUARD_BYTES + STACK_BYTES - (size_t)fibre_count % 64 * 64;
    makecontext(&start, fibre_main, 0);
    current->fibre = &fibres[fibre_count++];
    setcontext(&start);
}

[[gnu::noinline]] static void run_current() {
    if (!current->fibre && idle_fibres) {
        current->fibre = idle_fibres;
        idle_fibres = idle_fibres->next_idle;
    }
    if (current->fibre)
        switch_to(current->fibre, &scheduler);
    else if (__builtin_setjmp(scheduler.registers) == 0)
        enter_new_fibre();
}

static void run_block() {
    ready_count = ended_count = 0;
    for (unsigned y = 0; y < blockDim.y; y++)
        for (unsigned x = 0; x < blockDim.x; x++, ready_count++) {
            threads[ready_count] = {nullptr, dim3(x, y, 0)};
            ready[ready_count] = &threads[ready_count];
        }
    /* Half of the blocks take the latest instead, so that one warp runs far ahead of the others. */
    bool latest_first = random_below(2);
    while (ready_count > 0) {
        unsigned drawn = latest_first ? ready_count - 1 : random_below(ready_count);
        current = ready[drawn];
        ready[drawn] = ready[--ready_count];
        threadIdx = current->index;
        run_current();
    }
    if (ended_count < thread_count)
        emulation_abort("some threads wait at a barrier that others never reach");
}

void run_grid(dim3 grid, dim3 block, const emulated_work *thread) {
    gridDim = grid;
    blockDim = block;
    body = thread;
    thread_count = block.x * block.y;
    unsigned blocks = grid.x * grid.y, first = random_below(blocks), backwards = random_below(2);
    for (unsigned i = 0; i < blocks; i++) {
        unsigned number = (first + (backwards ? blocks - i : i)) % blocks;
        blockIdx = dim3(number % grid.x, number / grid.x, 0);
        run_block();
    }
}

static void wait_at(barrier *gate, unsigned expected) {
    gate->waiting[gate->count++] = current;
    if (gate->count == expected)
        while (gate->count > 0)
            ready[ready_count++] = gate->waiting[--gate->count];
    switch_to(&scheduler, current->fibre);
}

void __syncthreads() {
    wait_at(&block_barrier, thread_count);
}

void __syncwarp() {
    wait_at(&warp_barriers[(current - threads) / WARP], WARP);
}

uint32_t emulated_exchange(uint32_t value, int lane_mask) {
    unsigned turn = current->exchanges++ % 2;
    current->offered[turn] = value;
    __syncwarp();
    return threads[(current - threads) ^ lane_mask].offered[turn];
}
