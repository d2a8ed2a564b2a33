#include "analyzer/analyzer.h"

#include "analyzer/description/description.h"
#include "analyzer/evidence/gate.h"
#include "analyzer/remarks.h"
#include "analyzer/stats/machines.h"
#include "model/study.h"

Findings *analyze(const Spec *spec, const Observations *observations)
{
    Findings *findings = findings_new();
    findings->study = spec->study;
    findings->command_line = arena_string(findings->arena, spec->command_line);
    foreach_ptr (const char, note, spec->notes)
        g_ptr_array_add(findings->notes, (void *)arena_string(findings->arena, note));

    g_autoptr(Remarks) remarks = remarks_new();
    spec->study->find(spec, observations, findings, remarks);
    remarks_deliver(remarks, findings);
    machines_warn_of_jobs(observations, findings);
    findings->gate = gate_find(spec, findings);
    findings->description = description_find(findings->arena, spec, observations);
    return findings;
}
