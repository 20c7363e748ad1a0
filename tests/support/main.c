/* Alone in its file, so that a test may bring a main() of its own. */
#include "base/text.h"
#include "support/test.h"

int main(int count, char **arguments) {
    text_use_utf8();
    return test_run(count - 1, arguments + 1);
}
