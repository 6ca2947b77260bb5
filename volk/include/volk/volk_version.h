/* The version of VOLK whose interface this is. */
#ifndef INCLUDED_VOLK_VERSION_H
#define INCLUDED_VOLK_VERSION_H

#define VOLK_VERSION_MAJOR 3
#define VOLK_VERSION_MINOR 3
#define VOLK_VERSION_MAINT 0
/* Decimal, as in VOLK 3.3.0. It is also above the octal numbers of earlier versions, such as 030100. */
#define VOLK_VERSION 30300

#endif
