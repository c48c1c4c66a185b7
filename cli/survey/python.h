// A Python's packages, from their metadata.
#pragma once

#include "core/inventory/survey.h"

namespace gpualert {

// Sets the environment, its version and its packages; nothing if the request names no Python.
void SurveyPython(const SurveyRequest& request, Survey* survey);

}  // namespace gpualert
