/* An exact number of page faults, from one place. Fortran can call these too. */
#ifndef HOTLINE_TESTS_PAPI_CALLS_FAULTS_H
#define HOTLINE_TESTS_PAPI_CALLS_FAULTS_H

void take_faults(int count);

/* The run-time addresses of the code that faults. */
long long faulting_code_start(void);
long long faulting_code_end(void);

#endif
