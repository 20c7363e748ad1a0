/* Alone in its file, so that a test may bring a main() of its own. */
#include "support/test.h"

int main(int count, char **arguments) {
    return test_run(count - 1, arguments + 1);
}
