#include "cli/execute.h"

#include "base/output.h"
#include "cli/help/help.h"
#include "cli/messages.h"
#include "cli/operands.h"
#include "cli/options/config.h"

Status print_and_free(Buffer *text) {
    Error error;
    bool ok = output_replace(NULL, buffer_str(text), &error);
    buffer_free(text);
    if (!ok)
        print_error(&error);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

Status command_execute(const Command *command, int argc, char **argv) {
    if (command->run_foreign != NULL)
        return command->run_foreign(argc, argv);
    Arguments arguments = {.command = command};
    Error error;
    Status status = STATUS_USAGE;
    bool parsed = arguments_parse(&arguments, argc, argv, &error);
    if (parsed && option_given(&arguments, OPT_HELP)) {
        Buffer text = {0};
        help_for_command(&text, command);
        status = print_and_free(&text);
    } else if (parsed && command->launch) {
        status = (Status)command->launch(&arguments);
    } else if (parsed && config_apply(&arguments, &error) &&
               operands_complete(&arguments, &error)) {
        operands_imply_tests(&arguments);
        Run run;
        status = run_begin(&run, &arguments);
        status = run_end(&run, status == STATUS_DONE ? command->run(&run) : status);
    } else {
        print_usage_error(command, &error);
    }
    arguments_free(&arguments);
    return status;
}
