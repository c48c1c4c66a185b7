// The Git checkout that a job ran from.
#pragma once

#include "core/inventory/survey.h"

namespace gpualert {

// Sets the commit, the modified files and the programs' hashes.
void SurveyCheckout(const SurveyRequest& request, Survey* survey);

}  // namespace gpualert
